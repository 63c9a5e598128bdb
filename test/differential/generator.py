"""Makes a random kernel from a seed, out of the pieces in patterns.py.

Most loops are safe for most arguments, and a few pieces or arguments away from unsafe: that is where mistakes show.
"""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, field, replace

import patterns
from program import Call, Kernel, Node

LOAD_LIMIT = 1 << 24  # no element grows beyond this
ORDERS = ["RISING", "FALLING", "SHUFFLED", "ONE_REPEAT", "RANDOM"]
SIZES = [(0, 3), (1, 1), (2, 0), (3, 5), (7, 40), (16, 16), (33, 7), (37, 35), (64, 4), (67, 9), (101, 2), (130, 8)]
SWAP = "{ $T *old = a; a = b; b = old; }"
PLACEHOLDER = re.compile(r"([$@#])([A-Za-z_]+)")


@dataclass(frozen=True)
class Scope:
    """What a statement can name."""

    written: str
    read: list[str]
    counter: str = "i"
    counter_as_int: str = "i"
    own: str = ""
    has_inner_counter: bool = False
    values: list[str] = field(default_factory=list)  # small integers
    depth: int = 0  # of expressions


class Generator:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.element = self.pick(patterns.ELEMENT_TYPES)
        self.is_auto = self.chance(0.1)
        self.is_chain = self.chance(0.25)  # of loops that are plain enough to fuse
        self.earlier_outputs: list[str] = []
        self.local_count = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, table: list[str]) -> str:
        entries = [re.fullmatch(r"(?:(\d+):)?(.*)", entry) for entry in table]
        weighted = [(entry[2], int(entry[1] or 1)) for entry in entries if entry]
        return self.random.choices([text for text, _ in weighted], [weight for _, weight in weighted])[0]

    # ---- Placeholders

    def expand(self, text: str, scope: Scope) -> str:
        suffix = self.random.choice("01")
        read = self.random.choice(scope.read)
        fixed = {"T": "$T", "i": scope.counter_as_int, "I": scope.counter, "j": "j", "out": scope.own}
        fixed |= {"A": scope.written, "B": read}

        def fill(match: re.Match[str]) -> str:
            sign, name = match.groups()
            if sign == "@":
                return name + suffix
            if sign == "#":
                return f"{name}_{self.seed}"
            return fixed[name] if name in fixed else self.invent(name, replace(scope, depth=scope.depth + 1))

        return PLACEHOLDER.sub(fill, text)

    def invent(self, kind: str, scope: Scope) -> str:
        match kind:
            case "k":
                return str(self.random.randint(1, 3))
            case "v":
                return self.value_below(1024, scope)
            case "s":
                return self.value_below(128, scope)
            case "c":
                return f"({self.expand(self.pick(patterns.CONDITIONS), scope)})"
            case "bin":
                return self.shared_subscript(scope)
            case "in":
                return self.load(scope)
        raise KeyError(kind)

    # ---- Expressions

    def shared_subscript(self, scope: Scope) -> str:
        is_inner = scope.has_inner_counter and self.chance(0.7)
        return self.expand(
            self.pick(patterns.SHARED_INNER_SUBSCRIPTS if is_inner else patterns.SHARED_SUBSCRIPTS), scope
        )

    def own_subscript(self, scope: Scope) -> str:
        table = patterns.OWN_INNER_SUBSCRIPTS if scope.has_inner_counter else patterns.OWN_SUBSCRIPTS
        return self.expand(self.pick(table[:1] if self.is_chain and self.chance(0.9) else table), scope)

    def own_place(self, scope: Scope) -> str:
        if self.is_chain and not scope.has_inner_counter and self.chance(0.5):
            return self.expand(self.pick(patterns.TEMPORARIES), scope)
        if self.chance(0.15):
            return self.expand(
                self.pick(patterns.OWN_INNER_PLACES if scope.has_inner_counter else patterns.OWN_PLACES), scope
            )
        if "p" in scope.counter and scope.written == "a" and not scope.has_inner_counter:
            return "p[0]"
        return f"{scope.written}[{self.own_subscript(scope)}]"

    def load(self, scope: Scope) -> str:
        outputs = [place for place in self.earlier_outputs if scope.has_inner_counter or not re.search(r"\bj\b", place)]
        if scope.own and self.chance(0.12):
            place = scope.own
        elif outputs and self.chance(0.8 if self.is_chain else 0.5):
            place = self.random.choice(outputs)
        else:
            array = scope.written if self.chance(0.03) else self.random.choice(scope.read)
            is_shared = scope.depth < 4 and self.chance(0.2)
            place = f"{array}[{self.shared_subscript(scope) if is_shared else self.own_subscript(scope)}]"
        return f"(int){place}" if self.element in ("unsigned", "float", "double") else place

    def value(self, scope: Scope) -> tuple[str, int]:
        """An integer expression, and a bound on its size."""
        if scope.depth > 3 or self.chance(0.55):
            if scope.values and self.chance(0.4):
                return self.random.choice(scope.values), 1023
            leaf = self.pick(patterns.LEAVES) if scope.depth < 4 else "$i"
            return self.expand(leaf, scope), LOAD_LIMIT if leaf == "$in" or leaf.startswith("items") else 1023
        deeper = replace(scope, depth=scope.depth + 1)
        (left, left_bound), (right, right_bound) = self.value(deeper), self.value(deeper)
        larger = max(left_bound, right_bound)
        return self.random.choice(
            [
                (f"({left} + {right})", left_bound + right_bound),
                (f"({left} - {right})", left_bound + right_bound),
                (f"({left} ^ {right})", 2 * larger + 1),
                (f"(2 * {left} + {right})", 2 * left_bound + right_bound),
                (f"(({left} & 15) * ({right} & 63))", 1023),
                (f"({left} > 50 ? {left} : {right})", larger),
                (f"({left} / (({right} & 3) + 1))", left_bound),
                (f"({left} >> 1)", left_bound),
                (f"abs((int){left})", left_bound),
            ]
        )

    def value_below(self, limit: int, scope: Scope) -> str:
        text, bound = self.value(scope)
        if bound < limit:
            return text
        return f"({text} & {limit - 1})" if self.chance(0.7) else f"({text} % {limit - 27})"

    # ---- Statements

    def define_value(self, scope: Scope, block: list[Node]) -> Scope:
        self.local_count += 1
        name = self.expand("@private", scope) if self.chance(0.4) else f"t{self.local_count}"
        block.append(Node(f"{'' if name.startswith('private') else 'int '}{name} = {self.expand('$v', scope)};"))
        return replace(scope, values=[*scope.values, name])

    def inner_loop(self, scope: Scope, block: list[Node]) -> None:
        header = self.expand(self.pick(patterns.INNER_HEADERS), replace(scope, own=""))
        inner = replace(scope, has_inner_counter=True, values=[*scope.values, "j"])
        if self.chance(0.3):
            self.local_count += 1
            total = f"t{self.local_count}"
            block.append(Node(f"int {total} = 0;"))
            block.append(Node(header, [Node(f"{total} += {self.expand('$v', inner)};")]))
            block.append(Node(f"{scope.own} = {total} % 1000;"))
            return
        inner = replace(inner, own=self.own_place(replace(inner, own="")))
        pragma = "#pragma prange" if self.chance(0.1) and not self.is_auto else ""
        block.append(Node(header, self.statements(inner, self.random.randint(1, 2)), pragma))
        self.earlier_outputs.append(inner.own)

    def statements(self, scope: Scope, count: int) -> list[Node]:
        tables = [
            (patterns.STORES, 200 if self.is_chain else 36),
            (patterns.ACCUMULATIONS, 32),
            (patterns.LOOKALIKES, 5),
        ]
        if scope.has_inner_counter:
            tables += [(patterns.PRODUCTS, 10)]
        else:
            tables += [(patterns.SCANS, 9), (patterns.SEARCHES, 5), (patterns.ROWS_AND_SCRATCH, 13)]
        block: list[Node] = []
        for _ in range(count):
            if self.chance(0.2):
                scope = self.define_value(scope, block)
            table = self.random.choices([table for table, _ in tables], [weight for _, weight in tables])[0]
            statement = Node(self.expand(self.pick(table), scope))
            block.append(Node(f"if {self.expand('$c', scope)}", [statement]) if self.chance(0.15) else statement)
        return block

    def loop(self, header: str, arrays: list[str]) -> Node:
        scope = Scope(written=arrays[0], read=arrays[1:])
        if "*p" in header:
            scope = replace(scope, counter="(p - a)", counter_as_int="(int)(p - a)")
        elif re.match(r"for \((unsigned|size_t)", header):
            scope = replace(scope, counter_as_int="(int)i")
        scope = replace(scope, own=self.own_place(scope))
        is_nest = self.chance(0.3)
        body = self.statements(scope, self.random.choice([0, 0, 0, 1] if is_nest else [1, 1, 1, 2, 2, 3]))
        if is_nest:
            self.inner_loop(scope, body)
        else:
            self.earlier_outputs.append(scope.own)
        return Node(header, body, "" if self.is_auto else "#pragma prange" + self.pick(patterns.CLAUSES))

    def loops(self) -> list[Node]:
        """Neighbours mostly share a range and read what the one before wrote, so that they may fuse."""
        nodes: list[Node] = []
        header, arrays = self.pick(patterns.HEADERS), ["a", "b", "c"]
        for position in range(self.random.choice([2, 3, 4] if self.is_chain else [1, 1, 1, 2, 2, 3])):
            if position and self.chance(0.5 if self.is_chain else 1) and (between := self.pick(patterns.BETWEEN_LOOPS)):
                nodes.append(Node(self.expand(between, Scope("a", ["b"]))))
            if position and self.chance(0.2):
                header, self.earlier_outputs = self.pick(patterns.HEADERS), []
            nodes.append(self.loop(header, arrays))
            arrays = arrays[1:] + arrays[:1]
        if self.chance(0.08):
            return [Node("for (int round = 0; round < 3; round++)", [*nodes, Node(SWAP)])]
        return nodes

    def stencil(self, point: str, written: str, read: str) -> Node:
        def element(array: str, reach: int) -> str:
            distances = (self.random.randint(-reach, reach) for _ in range(2))
            return f"{array}[{self.expand(point.format(*distances), Scope(written, [read]))}]"

        terms = " + ".join(f"(int){element(read, self.random.choice([1, 1, 2, 6]))}" for _ in range(3))
        row = Node(self.pick(patterns.INNER_HEADERS[:5]), [Node(f"{element(written, 0)} = ({terms}) & 127;")])
        return Node(self.pick(patterns.HEADERS[:4]), [row], "" if self.is_auto else "#pragma prange")

    def time_steps(self) -> list[Node]:
        """Sweeps that can be tiled across the steps, or under `auto` one in place, which may run as a wavefront."""
        point = self.pick(patterns.STENCIL_POINTS)
        if self.is_auto:
            return [self.stencil(point, "a", "a")]
        back = self.stencil(point, "b", "a") if self.chance(0.5) else Node(SWAP)
        return [Node("for (int round = 0; round < 4; round++)", [self.stencil(point, "a", "b"), back])]

    # ---- Arguments

    def friendly_call(self, n: int, m: int) -> Call:
        numbers = {"n": n, "m": m, "ld": m + self.random.choice([0, 4]), "off": self.random.choice([0, n + 5])}
        numbers |= {"inc": self.random.randint(1, 3), "step": self.random.randint(1, 3)}
        return Call(numbers, orders={name: self.random.choice(ORDERS[:3]) for name in ("idx", "rows")})

    def hostile_call(self) -> Call:
        """A friendly call with one or two assumptions broken, most of them only just."""
        n, m = self.random.choice(SIZES[3:])
        call = self.friendly_call(n, m)
        for fault in self.random.choices(["overlap", "number", "order"], [3, 2, 2], k=self.random.randint(1, 2)):
            if fault == "overlap":
                moved, target = self.random.sample("abc", 2)
                distance = self.random.choice([0, 0, 1, 2, 5, n // 2, n - 1, n, n + 1])
                call.positions[moved] = ("abc".index(target), distance * self.random.choice([-1, 1]))
            elif fault == "number":
                choices = {"ld": [m - 1, m // 2, 0], "off": [-1, 1, 1 - n, n - 1], "inc": [0, -1, 64], "has_nan": [1]}
                call.numbers |= {
                    name: self.random.choice(choices[name]) for name in self.random.sample(sorted(choices), 2)
                }
            else:
                call.orders |= {name: self.random.choice(ORDERS[3:]) for name in ("idx", "rows", "start")}
        return call

    def kernel(self) -> Kernel:
        body = self.time_steps() if self.chance(0.25 if self.is_auto else 0.05) else self.loops()
        root = Node("", body, "#pragma prange auto" if self.is_auto else "")
        sizes = [self.random.choice(SIZES[:4]), *self.random.sample(SIZES[4:], 3)]
        calls = [*(self.friendly_call(n, m) for n, m in sizes), *(self.hostile_call() for _ in range(10))]
        workspace = ("local", "block", "scratch", "heap", "private")
        unread = {name + suffix for name in workspace for suffix in "01" if self.chance(0.8 if self.is_chain else 0.5)}
        scalars = [
            name for name, (declaration, _) in patterns.VARIABLES.items() if re.match(r"[\w ]+@ = [^{]", declaration)
        ]
        share = self.random.choice([0, 0, 0, 0.8])
        hidden = {name + suffix for name in scalars for suffix in "01" if self.chance(share)}
        return Kernel(self.seed, self.element, root, calls, unread, hidden - unread)


def generate(seed: int) -> Kernel:
    return Generator(seed).kernel()
