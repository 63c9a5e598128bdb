// codegen/rewrite.c: see rewrite.h. A passage is printed only if it or something inside it has changed.
#include "codegen/rewrite.h"

#include "ir/source_map.h"
#include "ir/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_C89_LINE = 32767 }; // the greatest that `#line` may name

typedef struct Insertion {
  const Anchor *anchor;
  const char *text;
  int sequence;
} Insertion;

typedef struct Change {
  LIST(Insertion) insertions;
} Change;

struct Rewriter {
  const SourceMap *map;
  Map changes;     // from passages
  Map addresses;   // from variables and functions that are out of scope, to their text
  Map definitions; // from anchors, to the text of their macro
  int insertion_count, address_count;
  Text prologue, epilogue;
};

static Change *change(Rewriter *rewriter, const Passage *passage) {
  Change *known = map_get(&rewriter->changes, passage);
  if (known)
    return known;
  Change *fresh = NEW(Change);
  map_put(&rewriter->changes, passage, fresh);
  if (passage->parent)
    change(rewriter, passage->parent);
  FOR_EACH(includer, passage->repeated_in)
    change(rewriter, includer);
  return fresh;
}

static bool has_changed(const Rewriter *rewriter, const Passage *passage) {
  return passage && map_get(&rewriter->changes, passage);
}

Rewriter *rewriter_new(const Unit *unit) {
  Rewriter *rewriter = MAKE(Rewriter, .map = unit->source_map);
  change(rewriter, rewriter->map->main);
  FOR_EACH(passage, rewriter->map->changed)
    change(rewriter, passage);
  return rewriter;
}

void rewrite_insert(Rewriter *rewriter, const Anchor *anchor, const char *text) {
  assert(!strchr(text, '\n'));
  Change *changed = change(rewriter, anchor->passage);
  PUSH(changed->insertions, (Insertion){anchor, format("%s", text), rewriter->insertion_count++});
}

void rewrite_define(Rewriter *rewriter, const Anchor *anchor, const char *macro, const char *lines) {
  text_add(&rewriter->prologue, "\n#define %s", macro);
  for (const char *line = lines; *line;) {
    size_t length = strcspn(line, "\n");
    text_add(&rewriter->prologue, " \\\n  %s", string_slice(line, length));
    line += length + (line[length] == '\n');
  }
  text_add(&rewriter->prologue, "\n");
  map_put(&rewriter->definitions, anchor, lines);
}

bool anchor_is_in_block(const Anchor *anchor) { return anchor->is_in_block; }
bool anchor_is_declaration(const Anchor *anchor) { return anchor->is_declaration; }

static void end_line(Text *out) {
  if (out->length > 0 && out->bytes[out->length - 1] != '\n')
    text_add(out, "\n");
}

void rewrite_prepend(Rewriter *rewriter, const char *declarations) {
  text_add(&rewriter->prologue, "%s", declarations);
  end_line(&rewriter->prologue);
}

// ---- Addresses

// A variable or a function, as far as taking its address goes.
typedef struct Entity {
  const void *key;
  const char *name, *link_name;
  bool is_function, is_thread_local;
} Entity;

static const char *address_by_name(Entity entity, const char *name) {
  // The detour through an integer drops qualifiers without waking -Wcast-qual.
  return format(entity.is_function ? "(void (*)(void))%s" : "(void *)(__UINTPTR_TYPE__)&%s", name);
}

static const char *address_by_symbol(Rewriter *rewriter, Entity entity, const char *alias) {
  text_line(&rewriter->prologue, "__extension__ extern %s%s %s%s __asm__(\"%s\");",
            entity.is_thread_local ? "__thread " : "", entity.is_function ? "void" : "char", alias,
            entity.is_function ? "(void)" : "[]", entity.link_name ? entity.link_name : entity.name);
  return address_by_name(entity, alias);
}

// At the end of the file, everything at file scope is declared and nothing is shadowed.
static const char *address_by_getter(Rewriter *rewriter, Entity entity, const char *getter) {
  const char *signature =
      format(entity.is_function ? "static void (*%s(void))(void)" : "static void *%s(void)", getter);
  text_line(&rewriter->prologue, "%s;", signature);
  text_line(&rewriter->epilogue, "#undef %s", entity.name);
  text_line(&rewriter->epilogue, "%s { return %s; }", signature, address_by_name(entity, entity.name));
  return format("%s()", getter);
}

static const char *address_of(Rewriter *rewriter, const SourceLoop *site, Entity entity) {
  if (CONTAINS(site->anchor->in_scope, entity.key))
    return address_by_name(entity, entity.name);
  const char *address = map_get(&rewriter->addresses, entity.key);
  if (!address) {
    const char *name = format("prange_address%d_%s", rewriter->address_count++, entity.name);
    address = CONTAINS(rewriter->map->declared_locally, entity.key) ? address_by_symbol(rewriter, entity, name)
                                                                    : address_by_getter(rewriter, entity, name);
    map_put(&rewriter->addresses, entity.key, address);
  }
  return address;
}

const char *rewrite_address_of_variable(Rewriter *rewriter, const SourceLoop *site, const Var *var) {
  Entity entity = {var, var->name, var->link_name, .is_thread_local = var->is_thread_local};
  return var->storage == STORAGE_GLOBAL ? address_of(rewriter, site, entity) : address_by_name(entity, var->name);
}

const char *rewrite_address_of_function(Rewriter *rewriter, const SourceLoop *site, const Function *function) {
  return address_of(rewriter, site, (Entity){function, function->name, function->link_name, .is_function = true});
}

// ---- Printing

static int compare_insertions(const void *left, const void *right) {
  const Insertion *a = left, *b = right;
  if (a->anchor->offset != b->anchor->offset)
    return a->anchor->offset - b->anchor->offset;
  return a->anchor != b->anchor ? a->anchor->order - b->anchor->order : a->sequence - b->sequence;
}

static int compare_spans(const void *left, const void *right) {
  return ((const Span *)left)->begin - ((const Span *)right)->begin;
}

static void print_position(Text *out, Position position) {
  end_line(out);
  text_add(out, "#line %d %s\n", position.line, quote_c_string(position.file, strlen(position.file)));
}

// What is inserted names variables, so no macro may stand in for them.
static Strings macros_in_the_way(const Rewriter *rewriter, const Insertion *insertion) {
  const char *definition = map_get(&rewriter->definitions, insertion->anchor);
  Strings names = {0};
  FOR_EACH(name, rewriter->map->also_macros)
    if (strstr(insertion->text, name) || (definition && strstr(definition, name)))
      PUSH(names, name);
  return names;
}

// The white space that starts the line which `offset` is on.
static const char *indentation_at(const Passage *passage, int offset) {
  while (offset > 0 && passage->text[offset - 1] != '\n')
    offset--;
  return string_slice(passage->text + offset, strspn(passage->text + offset, " \t"));
}

// The user's text goes on in a line of its own where it can, so that it mostly keeps its columns too.
static void print_insertion(const Rewriter *rewriter, Text *out, const Insertion *insertion) {
  const Anchor *anchor = insertion->anchor;
  bool is_before_directive = anchor->passage->text[anchor->offset] == '#';
  bool is_prefix = *insertion->text && insertion->text[strlen(insertion->text) - 1] == '_';
  bool may_add_lines =
      anchor->passage->file && !is_prefix && (anchor->position.line <= LAST_C89_LINE || is_before_directive);
  Strings macros = may_add_lines ? macros_in_the_way(rewriter, insertion) : (Strings){0};
  FOR_EACH(name, macros)
    text_add(out, "\n#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
  if (macros.count)
    print_position(out, anchor->position);
  text_add(out, "%s", insertion->text);
  FOR_EACH(name, macros)
    text_add(out, "\n#pragma pop_macro(\"%s\")\n", name);
  if (may_add_lines) {
    print_position(out, anchor->position);
    text_add(out, "%s", indentation_at(anchor->passage, anchor->offset));
  }
}

static void print_line_ends(Text *out, const Passage *passage, const Span *span) {
  for (int at = span->begin; at < span->end; at++)
    if (passage->text[at] == '\n' || passage->text[at] == '\r')
      text_append(out, passage->text + at, 1);
}

static void print_passage(const Rewriter *rewriter, Text *out, const Passage *passage);

static void print_span(const Rewriter *rewriter, Text *out, const Passage *passage, const Span *span) {
  if (has_changed(rewriter, span->inner)) {
    print_passage(rewriter, out, span->inner);
    if (span->inner->file) {
      text_add(out, "\n"); // the header may end in a backslash
      print_position(out, span->after);
      return;
    }
  } else if (!has_changed(rewriter, span->repeats)) {
    if (!span->substitute) {
      text_append(out, passage->text + span->begin, (size_t)(span->end - span->begin));
      return;
    }
    text_add(out, "%s", span->substitute);
  }
  print_line_ends(out, passage, span);
}

static int byte_order_mark_size(const Passage *passage) {
  return string_starts_with(passage->text, "\xEF\xBB\xBF") ? 3 : 0;
}

static void print_passage(const Rewriter *rewriter, Text *out, const Passage *passage) {
  const Change *changed = map_get(&rewriter->changes, passage);
  __auto_type insertions = LIST_COPY(changed->insertions);
  __auto_type spans = LIST_COPY(passage->spans);
  if (insertions.count)
    qsort(insertions.items, (size_t)insertions.count, sizeof(Insertion), compare_insertions);
  if (spans.count)
    qsort(spans.items, (size_t)spans.count, sizeof(Span), compare_spans);
  if (passage->file)
    print_position(out, (Position){passage->file, 1});

  int printed = byte_order_mark_size(passage), next = 0;
  for (int i = 0; i <= spans.count; i++) {
    int stop = i < spans.count ? spans.items[i].begin : passage->size;
    for (; next < insertions.count && insertions.items[next].anchor->offset <= stop; next++) {
      const Insertion *insertion = &insertions.items[next];
      text_append(out, passage->text + printed, (size_t)(insertion->anchor->offset - printed));
      printed = insertion->anchor->offset;
      print_insertion(rewriter, out, insertion);
    }
    text_append(out, passage->text + printed, (size_t)(stop - printed));
    if (i < spans.count) {
      print_span(rewriter, out, passage, &spans.items[i]);
      printed = spans.items[i].end;
    }
  }
}

const char *rewriter_finish(Rewriter *rewriter, size_t *size) {
  const Passage *file = rewriter->map->main;
  Text out = {0};
  text_append(&out, file->text, (size_t)byte_order_mark_size(file));
  text_add(&out, "%s\n", text_string(&rewriter->prologue));
  print_passage(rewriter, &out, file);
  if (rewriter->epilogue.length > 0)
    text_add(&out, "\n\n%s", text_string(&rewriter->epilogue));
  *size = out.length;
  return text_string(&out);
}
