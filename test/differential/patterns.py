"""The pieces of C that kernels are made from. To cover a new construct, add a line to a table.

No choice of pieces has undefined behaviour or an inexact result: counters stay within [0, 140], subscripts within the
harness's arrays, and what is stored stays small enough to be added up exactly, also in a float.

Placeholders, filled in by generator.py:
  $T the element type    $i the counter, as an int    $I the same, in its own type    $j the inner counter
  $v a value below 1024 in size    $s one below 128    $c a condition    $k a constant from 1 to 3
  $in an element that is mostly only read    $out the iteration's own element, the same throughout the loop
  $A the array that $out lies in    $B one that is mostly only read    $bin a subscript that repeats
  @name a variable of VARIABLES, the same throughout the piece    #name a function or global of DEFINITIONS
A leading number and colon give a line's weight; the default is 1.
"""

ELEMENT_TYPES = ["4:int", "unsigned", "2:long", "short", "unsigned char", "2:float", "3:double"]

# Each keeps `i` between 0 and n + 3, or 48.
HEADERS = [
    "14:for (int i = 0; i < n; i++)",
    "3:for (long i = 0; i < n; ++i)",
    "3:for (int i = 1; i < n - 1; i++)",
    "3:for (i = 0; i < n; i++)",
    "for (i = n; i > 2; i -= 3)",
    "for (int i = 1; i <= n; i++)",
    "for (int i = 0; n > i; i += 2)",
    "for (int i = 0; i + 2 < n; i = i + 1)",
    "for (int i = 0; i != n; i++)",
    "for (int i = m % 4; i < n; i += step)",
    "for (int i = n; i >= 0; i -= step)",
    "2:for (int i = n - 1; i >= 0; i--)",
    "2:for (int i = 0; i < 48; i++)",
    "for (int i = 0; i < *count; i++)",
    "for (int i = 0; i < n / 1.5; i++)",
    "for (int i = 0; i < n && i < 60; i++)",
    "for (short i = 0; i < n; i++)",
    "for (unsigned i = 0; i < (unsigned)n; i++)",
    "for (unsigned i = n; i-- > 0;)",
    "2:for (size_t i = 0; i < (size_t)n; i++)",
    "for (size_t i = n; i > 0; i--)",
    "for (size_t i = m % 4; i < (size_t)n; i++)",
    "for (unsigned char i = 3; i < n; i += 2)",
    "for ($T *p = a; p < a + n; p++)",
    "for ($T *p = a + n; p != a; --p)",
]

CLAUSES = [
    "40:",
    " schedule(static, 3)",
    " schedule(dynamic)",
    " schedule(dynamic, step)",
    " schedule(guided)",
    " threads(2)",
    " tile(4, 4)",
    " block(32)",
]

INNER_HEADERS = [
    "10:for (int j = 0; j < m; j++)",
    "2:for (j = 0; j < m; j++)",
    "2:for (int j = 1; j < m - 1; j++)",
    "for (int j = m - 1; j >= 0; j--)",
    "for (long j = 0; j < m; j += 2)",
    "2:for (int j = 0; j < 3; j++)",
    "for (int j = 0; j <= $i; j++)",
    "for (int j = $i; j < n; j++)",
    "for (int j = 0; j < ($v & 7); j++)",
]

# Subscripts that differ between iterations, or may: that depends on the arguments.
OWN_SUBSCRIPTS = [
    "16:$I",
    "2:$I + $k",
    "$i - $k",
    "2:2 * $I",
    "3 * $I + $k",
    "2:n - 1 - $i",
    "2:$i + off",
    "2:$i * inc",
    "$i * inc + off",
    "$i * ld + $k",
    "$i * $i",
    "4:idx[$I]",
    "idx[$I + 1] + off",
    "idx[idx[$I]]",
    "(unsigned char)($I + 200)",
    "(unsigned char)($i * inc)",
    "(unsigned char)(4 * $I)",
    "(signed char)($i + off)",
    "($I + 100) & 127",
    "($I + $k) % (n + 1)",
    "$I ^ 1",
    "(unsigned)$i + 4294967295u + $k",
]
SHARED_SUBSCRIPTS = ["$k", "n", "off", "$I / 2", "$I % 4", "$I & 15", "idx[$I]", "idx[$I] % 5", "$v & 31", "m + $I / 8"]
OWN_INNER_SUBSCRIPTS = [
    "6:$i * m + $j",
    "6:$i * ld + $j",
    "3:$j * n + $i",
    "$j * ld + $i",
    "$i * ld + $j + $k",
    "($i + 1) * ld - $j",
    "$i * ($i + 1) / 2 + $j",
    "idx[$I] * ld + $j",
    "3 * $i + $j",
    "$i * 140 + $j",
    "$i * 16 + $j",
    "$j * 35 + $i",
]
SHARED_INNER_SUBSCRIPTS = ["4:$j", "$i + $j", "$j * ld + $k", "idx[$j]", "$j * inc"]

# Elements that are not a subscript of `a`, `b` or `c`.
OWN_PLACES = ["rows[$I][$k]", "*rows[$I]", "rows[idx[$I]][0]", "@view.data[$I]", "@local[$I]", "#table[$I + $k]"]
TEMPORARIES = ["2:@local[$I]", "@block[$I]"]
OWN_INNER_PLACES = [
    "3:rows[$I][$j]",
    "rows[$j][$I]",
    "#grid[$I][$j]",
    "#grid[$j][$I]",
    "(($T (*)[ld + 1])$A)[$I][$j % (ld + 1)]",
    "(($T (*)[141])$A)[$I][$j]",
    "(($T (*)[35])$A)[$I][$j % 35]",
]

LEAVES = [
    "12:$in",
    "3:$i",
    "2:$k",
    "m",
    "off",
    "idx[$I]",
    "items[$I].key",
    "items[$I + 1].tag",
    "items[idx[$I]].cells[1]",
    "#primes[$I & 7]",
    "#mix($v, $k)",
    "#peek($B, $i)",
    "#depth($i & 7)",
    "#depth(m & 7)",
    "n / step",
    "(m ? n % m : 0)",
    "(int)sqrt(m + 0.5)",
    "#row_sum($B + $i * ld, m)",
    "#halves($B + $i, m + 1)",
    "#chase(items, $i, 3)",
    "(int)strnlen((const char *)&$B[$I], 6)",
]
CONDITIONS = [
    "3:$v > 40",
    "2:$v % 3 == 0",
    "$v < $v",
    "($v & 31) == 7",
    "$I % 2",
    "$i < m",
    "$i == n / 2",
    "m > 4",
    "$i > 0 && $v != 3",
    "$v < 3 || $v > 90",
    "!($v & 3)",
]

# Statements that may stand at any depth.
STORES = [
    "12:$out = $v;",
    "4:$out += $s;",
    "$out -= $s;",
    "$out++;",
    "2:$out = $c ? $v : $out;",
    "$out = $in + $k;",
    "#put(&$out, $v);",
    "#bump(&$out, $s);",
    "{ $T *at = &$out; *at = $v; *at += 1; }",
    "switch ($v & 3) { case 0: $out = $v; break; case 1: $out = 1; case 2: $out += 2; }",
    "{ int x = ($v & 63) + 1, steps = 0; while (x != 1 && steps < 20) { x = x % 2 ? 3 * x + 1 : x / 2; steps++; }"
    " $out = steps; }",
    "{ int low = 0, high = m; while (high - low > 1) { int q = (low + high) / 2; if ($B[q] > 40 + $i) high = q;"
    " else low = q; } $out = ((int)$B[low] + (int)$B[high]) & 63; }",
    "{ int x = 0; for (int q = -m / 4; q <= m / 4; q++) x += (int)$B[$i + q < 0 ? 0 : $i + q] & 7; $out = x; }",
    "{ struct item copy = items[$I]; copy.key += $s; $out = (copy.key + copy.cells[2]) & 63; }",
    "if ($c) continue;",
    "assert($v < 5000);",
]
PRODUCTS = [
    "for (int q = 0; q < 3; q++) $A[(q * (n + 4) + $i) * ld + $j] = (int)$B[$i * ld + $j + #primes[q]] & 63;",
    "for (int q = 0; q < m; q++) $out += ((int)$B[$i * m + q] & 3) * ((int)$B[q * ld + $j] & 3);",
    "{ $T x = 0; for (int q = 0; q < ld; q++) x += ((int)$B[$i * ld + q] & 3) * ((int)$B[$j * ld + q] & 3);"
    " $out = x; }",
    "{ $T x = 0; for (int q = -1; q < 2; q++) x += (int)$B[($i + q) * ld + $j + q] & 31; $out = x; }",
]
ACCUMULATIONS = [
    "5:@sum += $v;",
    "@sum = $v + @sum;",
    "@sum = @sum - $v + $k;",
    "if ($c) @sum++; else @sum -= $s;",
    "2:@real += $v * 0.5;",
    "@single += $s;",
    "@phase -= $s + $s * 1.0i;",
    "@spectrum.modes[$v & 15] += $s + $s * 1.0i;",
    "for (int q = 0; q < m % 16; q++) if ($c) @spectrum.modes[q] -= $s; else @spectrum.modes[15 - q] += 1.0i;",
    "@byte += $v;",
    "@product *= $v | 1;",
    "@bits ^= $v;",
    "{ items[2].low += $v; if ($c) items[2].high |= $v; }",
    "{ items[1].high -= $v; if ($c) items[$k & 1].low = $v; }",
    "@bits |= 1u << ($v & 31);",
    "@bits &= ~(1u << ($v & 15));",
    "@ok = @ok && $c;",
    "@ok = @ok || $c;",
    "@ok &= $c;",
    "if ($c) @ok = !@ok;",
    "@truth ^= $v & 1;",
    "@truth = @truth != $c;",
    "@truth += $c && $c;",
    "@truth *= $v;",
    "{ int bin = $v & 15; @bins[bin] = $c || @bins[bin]; }",
    "{ int bin = $v & 15, x = $v; if ($c && x > @bins[bin]) @bins[bin] = x; }",
    "{ int x = $v; if (x > @best) @best = x; }",
    "{ int x = $v; @best = x < @best ? x : @best; }",
    "@extreme = fmax(@extreme, w[$I]);",
    "@extreme = fmin(w[$I], @extreme);",
    "if (w[$I] < @extreme) @extreme = w[$I];",
    "@extreme = @extreme > w[$I] ? @extreme : w[$I];",
    "if (!(w[$I] <= @extreme)) @extreme = w[$I];",
    "2:{ int x = $v; if (x < @best) { @best = x; @at = $i; } }",
    "{ int x = $v; if (x >= @best) { @at = $i; @best = x; @last = $v; } }",
    "if (w[$I] > @extreme) { @extreme = w[$I]; @at = $i; }",
    "2:if ($c) @last = $v;",
    "if ($c) @ok = 0;",
    "@last = $v;",
    "if (@ok && $c) @ok = 0;",
    "if (@at < 0 && $c) @at = $i;",
    "@best = fmax(@best, $v);",
    "{ int x = $v; if (@at < 0 || x < @best) { @best = x; @at = $i; } }",
    "if (@at == -1 || w[$I] >= @extreme) { @extreme = w[$I]; @at = $i; }",
    "{ int x = $v; if (@last < 0 || x < @last) @last = x; }",
    "if (!@ok) { @extreme = w[$I]; @ok = 1; } else if (w[$I] < @extreme) @extreme = w[$I];",
    "if ($c) { @extreme = @ok ? (@extreme > w[$I] ? @extreme : w[$I]) : w[$I]; @ok++; }",
    "if (@at < 0 || w[$i] > w[@at]) @at = $i;",
    "if (fabs(w[$i]) <= fabs(w[@at])) @at = $i;",
    "if (abs(@best) < abs((int)$B[$I] % 999)) @best = (int)$B[$I] % 999;",
    "if (items[$I].mass > @item->mass) @item = &items[$I];",
    "if (items[$I].key < @record.key) @record = items[$I];",
    "{ int x = $v, old = @best, at = @at; if (x > old) { old = x; at = $i; } @best = old; @at = at; }",
    "if (#row_sum($B + $i, m) > @best) @best = #row_sum($B + $i, m);",
    "@pile = #joined(@pile, $s);",
    "@record.key += $s;",
    "{ @record.mass += $s; if ($c) @record.tag = $s; }",
    "#total += $v;",
    "#add_to(&@sum, $v);",
    "*$A += $s;",
    "4:$A[$bin] += $s;",
    "$A[$bin]++;",
    "{ int bin = $bin; $T x = $A[bin]; for (int q = 0; q < m % 4; q++) x += $s; $A[bin] = x; }",
    "{ int bin = $v & 15, x = @bins[bin]; if ($c) @bins[bin] = x + 1; else @bins[bin] = x - $s; }",
    "#bump($A + ($bin), $s);",
    "2:@bins[$v & 15] += $s;",
    "@bins[$I % 16] ^= $v;",
    "{ int bin = $v & 15, x = $v; if (x > @bins[bin]) @bins[bin] = x; }",
    "@bins[$v & 15] = 1;",
    "items[$v & 7].mass += $s;",
    "{ int bin = $v & 7; items[bin].key++; items[bin].cells[$I % 3] += $s; }",
]
# Each differs from an accumulation or a private variable in one way that matters.
LOOKALIKES = [
    "@sum = $v - @sum;",
    "@bits = @bits * 31 + $v;",
    "{ @bits += $v; @bits ^= $v; }",
    "if (@sum < 900) @sum += $s;",
    "{ int x = $v; if (x > @best && 99 / (x - @best)) @best = x; }",
    "if ($i + 40 > @best + m && n / step) @best = $i + 40 - m;",
    "@sum += @sum & 1;",
    "@truth = !(@truth ^ $v);",
    "@truth += $v;",
    "{ long own[2] = {@sum, $v}; @sum += own[$i & 1] & 7; }",
    "{ int own[2] = {1, 2}; if (@best > 60) own[$i & 1] = 0; if ($s + own[0] > @best) @best = $s + own[0]; }",
    "@whole += $s * 0.5;",
    "@byte = (@byte + $s) % 7;",
    "{ int x = $v; if (x > @best) @best = x - 1; }",
    "{ int x = $v; if (x > @best) { @best = x; @sum++; } }",
    "{ int x = $v; if (x > @best) { @best = x; $out = 1; } }",
    "{ int x = $v; if (x > @best && $c) @at = $i; if (x > @best) @best = x; }",
    "{ int x = $v; if (@at < 0 || x < @best) { @best = x + 1; @at = $i; } }",
    "{ int x = $v; if (@at < 0 || x < @best) { @best = x; @at = $s - 9; } }",
    "{ if (items[$I].mass > @item->mass) @item = &items[$I]; items[$I].mass = 3; }",
    "{ int bin = $v & 15, x = @bins[bin], y = @bins[3]; @bins[bin] = x + 1; @bins[3] = y + $s; }",
    "{ int bin = $v & 15, x = @bins[bin]; @bins[bin] = x + 1; $out = x & 63; }",
    "{ $out = @last; @last = $v; }",
    "$out = @bins[$v & 15]++ & 63;",
    "@bins[$v & 15] = $i;",
    "@bins[$v & 15] += @bins[0] & 1;",
    "$A[$bin] = $v;",
    "{ @scratch[$I & 1] = $v; $out = @scratch[0]; }",
    "{ for (int q = 0; q < m % 8; q++) @scratch[q] = $v; $out = @scratch[2]; }",
    "items[$I / 2].low = $s;",
    "{ items[$I].low = $s; items[$I + 1].high = $s; }",
    "$out = #next();",
    "{ int before = (int)$B[$I]; $out = $v; if ((int)$B[$I] != before) @sum++; }",
    "$out = (int)$A[$i - $k] & 63;",
    "$out = (int)$A[$i + off] & 63;",
    "$out = (int)$A[$I + 70] & 63;",
    "idx[$I + 1] = $v & 63;",
    "if ($i == 9) *count = 20;",
]

# Statements for the marked loop's own level.
SCANS = [
    "3:{ @sum += $s; $out = @sum & 1023; }",
    "{ $out = @sum & 1023; @sum += $s; }",
    "{ @bits ^= $v; if (@bits & 1) $out = @bits & 63; }",
    "{ int x = $v; if (x > @best) @best = x; $out = @best; }",
    "{ @sum += $s; @real += @sum & 7; }",
    "2:$A[$I] = $A[$i - 1] + $s;",
    "$A[$I] = $A[$I + 1] + $s;",
    "$A[$I] = $A[$i - 1] + $k;",
    "$A[$I] = $s + ($i ? $A[$i - 1] : 0);",
    "if ($A[$I] < $A[$i - 1]) $A[$I] = $A[$i - 1];",
    "for (int q = 0; q < m % 4; q++) if ($c) $A[@kept++] = $v;",
    "2:{ if ($c) @last = $v; $out = @last; }",
    "{ $out = @last; @last = $c ? @last : $v; }",
    "$A[$I] = $A[$i - 1];",
    "if ($i > $k / 2) $A[$I] = $A[$I - 1] + $s;",
    "$A[$I] = $c ? $v : $A[$i - 1];",
    "if ($A[$I] < 40) $A[$I] = $A[$i - 1];",
    "{ double x = w[$I], old = @extreme; @extreme = x; if (x < old) @extreme = old; $out = @extreme > 3; }",
    "{ int x = $v; if (x > @best) { @best = x; @at = $i; } $out = @at; }",
    "$A[$I + 1] += $A[$I] > 50;",
    "3:if ($c) $A[@kept++] = $v;",
    "if ($c) { $A[@kept] = $v; @kept += 2; }",
    "{ $A[@kept] = $v; @kept += $c ? 1 : 0; }",
    "{ $A[@kept] = $v; @kept += 3; }",
    "if ($c && @kept < m) $A[@kept++] = $v;",
    "if (@kept < m) $A[@kept++] = $v;",
    "if ($c) { if (@kept < 9) { $A[@kept] = $v; @kept++; } else @ok = 7; }",
    "{ @last = @sum & 63; @at = $s; @sum += @at; $out = @last; }",
    "*@cursor++ = $v;",
    "if ($c) *@cursor++ = $v;",
]
SEARCHES = [
    "3:if (($v & 31) == 7) { @at = $i; break; }",
    "if (($v & 63) == 9) break;",
    "{ @sum += $s; if (@sum > 1500) break; }",
    "{ if (@real > 900 || $i == n - 3) { @at = $i; break; } @real += $s * 0.5; }",
    "if ($c) { $A[@kept++] = $v; if (@kept == m) break; }",
    "{ if (@kept > m + 9) return $i; if ($c) $A[@kept++] = $v; }",
    "{ for (int q = 0; q < m; q++) if (($v + q & 255) == 7) { @ok = 5; break; } if (@ok == 5) break; }",
    "2:if (($v & 63) == 5) return $i + $v;",
    "if ($i > m && $c) { @last = $v; goto done; }",
]
ROWS_AND_SCRATCH = [
    "2:{ for (int q = 0; q < 8; q++) @scratch[q] = $v + q; $out = @scratch[$v & 7]; }",
    "{ for (int q = 0; q < m; q++) @heap[q] = $v - q; if (m) $out = @heap[m - 1 - $i % m]; }",
    "{ memset(@scratch, 0, sizeof @scratch); @scratch[$v & 7] = $v; $out = @scratch[1]; }",
    "if ($c) { for (int q = 0; q <= $i % 7; q++) @heap[q] = $v + q; $out = @heap[$i % 7 / 2]; }",
    "{ int size = 0; for (int q = 0; q < 8; q++) if ($v & 1 << q) @scratch[size++] = q;"
    " $out = size ? @scratch[0] : 9; }",
    "{ if ($c) @scratch[$v & 7] = $v; }",
    "{ int own[4] = {$v, 1}; own[$v & 3] += $s; $out = own[0] + own[3]; }",
    "2:{ int *own = malloc((m + 1) * sizeof *own); if (!own) abort();"
    " for (int q = 0; q <= m; q++) own[q] = $v + q; $out = own[m] - own[m / 2]; free(own); }",
    "{ int size = 1 + $i % 5, *own = calloc(size, sizeof *own); own[$i % size] += $s; $out = own[0]; free(own); }",
    "2:{ int own[m + 1]; for (int q = 0; q <= m; q++) own[q] = $s * q % 99; $out = own[$i % (m + 1)]; }",
    "$out = #reversed($B + $i, m + 1);",
    "memset($A + $i * ld, 0, m * sizeof *$A);",
    "memmove($A + $i * ld, $B + $i * m, m * sizeof *$A);",
    "memmove(&$out, &$B[$I], sizeof *$A);",
    "#fill_row($A + $i * ld, m, $s);",
    "#fill_row(rows[$I], m, $s);",
    "2:for (int q = start[$I]; q < start[$I + 1]; q++) $A[q] = $s + q % 3;",
    "2:{ int x = 0; for (int q = start[$I]; q < start[$I + 1]; q++) x += (int)$B[idx[q]] & 63; $out = x; }",
    "for (int q = start[$I]; q < start[$I + 1]; q++) $A[idx[q]] += $s;",
    "{ int x = 0; for (int q = start[$I];; q++) { if (q >= start[$I + 1]) break; x += (int)$B[idx[q]] & 63; }"
    " $out = x; }",
    "2:{ items[$I].key = $v; items[$I].cells[$v & 1] += $s; }",
    "{ items[idx[$I]].low = $s; items[idx[$I]].high++; }",
    "items[$I + 150] = items[$I + 300];",
    "#swap(&$A[$I], &$A[2 * n + 8 - $i]);",
    "{ for (int q = 0; q < m; q++) $A[n + off + q] = (int)$A[$i + q] & 63; @sum += (int)$A[n + off + m / 2] & 63; }",
    "for (int q = 0; q < m; q++) $A[n + off + q] += (int)$A[$i + q] & 1;",
    "{ for (int q = 0; q < 3; q++) items->cells[q] = $s; items[$i + $k / 2].key = items->cells[$v & 1]; }",
    "for (int q = 1; q < m; q++) { int r = q; for (; r > $k - 1 && $A[(size_t)$i * ld + r - 1] > 30; r--)"
    " $A[(size_t)$i * ld + r] = 7; $A[(size_t)$i * ld + r - $k / 3] = $s; }",
    "#settle(&items[$I], $B + $i, $k);",
    "#sort($A + $i * ld, 0, m);",
    "#sort(rows[$I], 0, m);",
    "#quicksort($A + $i * ld, 0, m - 1);",
    "#quicksort($A, start[$I], start[$I + 1] - $k % 2);",
    "#merge_sort(rows[$I], $k - 1, m);",
    "#bisect($A + $i * ld, 0, m, $s);",
    "{ for (int q = 0; q < m; q++) @heap[q] = $s + q % 3; #rotate(@heap, m + $k / 3); $out = @heap[m / 2]; }",
    "{ $T *row = $A + $i * ld; for (int gap = m / 2; gap > 0; gap /= 2) for (int q = gap; q < m; q++)"
    " for (int r = q; r >= gap && row[r - gap] > row[r]; r -= gap) #swap(row + r, row + r - gap); }",
    "{ int q = 0, r = 0, at = $i * ld; while (q < m / 2 && r < $k)"
    " $A[at++] = ($B[q] < $B[$i + r] ? (int)$B[q++] : (int)$B[$i + r++]) & 63; while (r++ < $k) $A[at++] = 5; }",
    "{ int *old = @heap, *now = @scratch, *next = @bins; for (int q = 0; q < 4; q++) old[q] = now[q] = $s + q;"
    " for (int t = 0; t < m; t++) { for (int q = $k / 3; q < 4; q++) next[q] = (now[q] + 2 * old[3 - q]) % 99;"
    " int *held = old; old = now; now = next; next = held; } $out = now[1] + old[0]; }",
    "{ memset(@heap, 0, (m % 9) * (m % 9) * sizeof(int)); @heap[$i % 3 * (m % 9) + ($v & 3)]++;"
    " for (int q = 0; q < m % 9; q++) @sum += @heap[q * (m % 9) + q + $k / 3]; }",
    "{ for (int q = 0; q < 2; q++) items[q].low = $s; $out = $c ? items[$I & 1].low : items[$k & 1].high; }",
    "{ if (idx[$I] != ($s & 7)) idx[$I] = $i & 15; @bins[idx[$I] & 15]++; }",
    "for (int q = 0; q < m; q++) $A[$i * ld + q] = (int)$B[$i * m + q] & 63;",
    "2:for (int q = 0; q < m; q++) rows[$v & 7][q] += $s;",
    "rows[$v & 7][$v & 3] = $k;",
    "{ $T *row = $A + $i * 4; int q = 3; for (; q > 0 && row[q - 1] > 30; q--) row[q] = row[q - 1]; row[q] = $s; }",
    "{ for (int q = 0; q < 3; q++) for (int r = 0; r < m; r++) rows[q][r] = $s + r; if (m) $out = rows[2][m - 1]; }",
    "{ idx[$I] = 0; for (int q = 0; q < m; q++) { int x = $s; if ($c && idx[$I] < ld) $A[$i * ld + idx[$I]++] = x; } }",
    "{ size_t size = 0; for (size_t q = 0; q < 9; q++) if ($c) $A[$i * ld + (long)size++] = $s; }",
    "for (int q = 1 + ($i + $k) % 2; q < m; q += 2) rows[$I][q] = (int)rows[$I + $k][q] & 63;",
    "#sort($A, start[$I], start[$I + 1]);",
    "{ $T *row = $A + $i * ld; int size = 0; for (int q = 0; q < m; q++) if (row[q] > 20) row[size++] = row[q]; }",
    "{ $T *row = $A + $i * ld; for (int q = 0, r = m; q < r;) if (row[q] > 40) q++; else #swap(row + q, row + r--); }",
    "{ int size = $k - 1; for (int q = 0; q < m; q++) if ($c) @heap[size++] = $s + q;"
    " for (int q = $i % 2; q < size; q++) $out = @heap[q]; }",
    "{ int top = 0; for (int q = 0; q < 8; q++) if ($v & 1 << q) @scratch[top++] = $s;"
    " else if (top > $k - 2 && top) $out = @scratch[--top]; }",
    "{ for (int q = 0; q < m; q++) $A[q] = 0; $A[$v & 7]++; @sum += (int)$A[$v & 3]; }",
]

# For time steps and wavefronts; `{}` stands for a neighbour's distance.
STENCIL_POINTS = ["6:($i + {}) * ld + $j + {}", "($i + {}) * 44 + $j + {}", "($j + {}) * n + $i + {}"]

BETWEEN_LOOPS = [
    "6:",
    "@sum += 3;",
    "@last = @best;",
    "a[1] = 7;",
    "off = -off;",
    "keep(@sum);",
    "n -= n > 0;",
    "m -= m > 1;",
    "if (m > 6) @sum = 0;",
    "@kept = 0;",
]

# name: declaration, and how its final value is kept.
VARIABLES = {
    "sum": ("long @ = 5", "keep(@);"),
    "whole": ("int @ = -40", "keep(@);"),
    "real": ("double @ = 0.5", "keep_real(@);"),
    "single": ("float @ = 2", "keep_real(@);"),
    "phase": ("double _Complex @ = 3", "keep_real(__real__ @); keep_real(__imag__ @);"),
    "spectrum": ("struct { int n; double _Complex modes[16]; } @ = {1, {2}}", "keep_bytes(@.modes, sizeof @.modes);"),
    "byte": ("unsigned char @ = 200", "keep(@);"),
    "product": ("unsigned long @ = 3", "keep(@);"),
    "bits": ("unsigned @ = 0x5a5a", "keep(@);"),
    "ok": ("int @ = m % 3", "keep(@);"),
    "truth": ("_Bool @ = m & 1", "keep(@);"),
    "best": ("int @ = 30", "keep(@);"),
    "extreme": ("double @ = w[-1]", "keep_real(@);"),
    "at": ("int @ = -1", "keep(@);"),
    "last": ("int @ = -2", "keep(@);"),
    "private": ("int @ = 9", "keep(@);"),
    "kept": ("int @ = 1", "keep(@);"),
    "cursor": ("$T *@ = c + 2", "keep(@ - c);"),
    "item": ("struct item *@ = items + 2", "keep(@ - items);"),
    "pile": ("struct pile @ = {{1, 2}}", "keep_bytes(&@, sizeof @);"),
    "record": ("struct item @ = {1, 2}", "keep(@.key); keep(@.tag); keep_real(@.mass);"),
    "view": ("struct { int size; $T *data; } @ = {n, c}", ""),
    "bins": ("int @[16] = {4}", "keep_bytes(@, sizeof @);"),
    "scratch": ("int @[8] = {6}", "keep_bytes(@, sizeof @);"),
    "local": ("$T @[144] = {0}", "keep_bytes(@, sizeof @);"),
    "block": ("$T *@ = calloc(144, sizeof *@)", "keep_bytes(@, 144 * sizeof *@);"),
    "heap": ("int *@ = (int[144]){0}", "keep_bytes(@, 144 * sizeof *@);"),
}

# name: definition at file scope, and how its final value is kept.
DEFINITIONS = {
    "total": ("static long #;", "keep(#);"),
    "table": ("$T #[160];", "keep_bytes(#, sizeof #); memset(#, 0, sizeof #);"),
    "grid": ("static $T #[140][141];", "keep_bytes(#, sizeof #); memset(#, 0, sizeof #);"),
    "primes": ("static const int #[8] = {2, 3, 5, 7, 11, 13, 17, 19};", ""),
    "mix": ("static int #(int x, int k) { if (x < 0) return k; return x * k % 97; }", ""),
    "peek": ("static int #(const $T *p, int at) { return (int)p[at + 1] & 255; }", ""),
    "depth": ("static int #(int k) { return k < 2 ? k : #(k - 1) + #(k - 2); }", ""),
    "next": ("static int #(void) { static unsigned state; return (state = state * 5 + 1) & 63; }", ""),
    "row_sum": ("static int #(const $T *p, int m) { int x = 0; while (m-- > 0) x += (int)*p++ & 7; return x; }", ""),
    "joined": (
        "static struct pile #(struct pile x, int y) { for (int q = 0; q < 3; q++) x.parts[q] += y + q; return x; }",
        "",
    ),
    "put": ("static void #($T *p, int x) { *p = x; }", ""),
    "bump": ("static inline void #($T *p, int x) { *p += x; }", ""),
    "add_to": ("static void #(long *p, long x) { *p = *p + x; }", ""),
    "swap": ("static void #($T *p, $T *q) { $T x = *p; *p = *q; *q = x; }", ""),
    "fill_row": ("static void #($T *row, int m, int x) { for (int q = 0; q < m; q++) row[q] = x + q; }", ""),
    "halves": (
        "static int #(const $T *p, int m) { return m < 2 ? (int)*p & 7 : #(p, m / 2) + #(p + m / 2, m - m / 2); }",
        "",
    ),
    "chase": (
        "static int #(const struct item *all, int at, int hops)"
        " { return hops ? #(all, all[at].cells[0] & 63, hops - 1) : all[at].key & 127; }",
        "",
    ),
    "settle": (
        "static void #(struct item *item, const $T *p, int k) "
        "{ item->key += (int)*p & 7; if (k) #(item, p + 1, k - 1); }",
        "",
    ),
    "sort": (
        "static void #($T *p, int first, int end) { for (int q = first + 1; q < end; q++) { $T x = p[q]; int r = q - 1;"
        " for (; r >= first && p[r] > x; r--) p[r + 1] = p[r]; p[r + 1] = x; } }",
        "",
    ),
    "quicksort": (
        "static void #($T *p, int low, int high) { if (low >= high) return; int at = low;"
        " for (int q = low; q <= high; q++) if (q == high || p[q] < p[high])"
        " { $T x = p[q]; p[q] = p[at]; p[at++] = x; } #(p, low, at - 2); #(p, at, high); }",
        "",
    ),
    "merge_sort": (
        "static void #($T *p, int first, int end) { if (end - first < 2) return; int half = (end - first) / 2;"
        " #(p, first, first + half); #(p, first + half, end); $T left[half]; memcpy(left, p + first, sizeof left);"
        " int q = 0, r = first + half, at = first;"
        " while (q < half && r < end) p[at++] = left[q] <= p[r] ? left[q++] : p[r++];"
        " while (q < half) p[at++] = left[q++]; }",
        "",
    ),
    "bisect": (
        "static void #($T *p, int low, int high, int x) { if (high - low < 2) { if (high > low) p[high] = x; return; }"
        " #(p, low, (low + high) / 2, x + 1); #(p, (low + high) / 2, high, x); }",
        "",
    ),
    "rotate": (
        "static void #(int *p, int m) { if (m > 1) { int x = p[0]; p[0] = p[1]; p[1] = x; #(p + 1, m - 1); } }",
        "",
    ),
    "reversed": (
        "static int #(const $T *p, int m) { int *own = malloc(m * sizeof *own);"
        " for (int q = 0; q < m; q++) own[m - 1 - q] = (int)p[q] & 63; int x = own[0]; free(own); return x; }",
        "",
    ),
}

PARAMETERS = {
    **{name: "int " for name in ("n", "m", "ld", "off", "inc", "step")},
    **{name: "$T *" for name in "abc"},
    **{name: "int *" for name in ("idx", "start", "count")},
    "rows": "$T **",
    "items": "struct item *",
    "w": "const double *",
}
