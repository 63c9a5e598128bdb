// codegen/rewrite.h: the user's file with text put in at anchors.
// Everything else is kept byte for byte, and keeps its file name and line. A header that changes is expanded in place
// of its `#include`, and a macro use that changes is replaced by its expansion. prange's pragmas are taken out.
#pragma once
#include "ir/unit.h"

typedef struct Rewriter Rewriter;

Rewriter *rewriter_new(const Unit *unit);

// Texts at one anchor appear in the order of the calls, and on the anchor's line, which is where debuggers and the
// compiler's messages then put them. A text has no directive, no `//` comment and no line end.
// One that ends in `_` becomes part of the name that follows.
void rewrite_insert(Rewriter *rewriter, const Anchor *anchor, const char *text);
// Defines, at the top of the file, the one macro that a text at `anchor` may use for what takes several lines.
void rewrite_define(Rewriter *rewriter, const Anchor *anchor, const char *macro, const char *lines);
bool anchor_is_in_block(const Anchor *anchor);    // a whole statement can be put there, and not only a prefix
bool anchor_is_declaration(const Anchor *anchor); // a declaration follows, so only another one may be put there
void rewrite_prepend(Rewriter *rewriter, const char *declarations); // before all of the user's text

// C text, valid at `site` whatever is shadowed or declared later, for an address of type `void *` or `void (*)(void)`.
// The variable is a global, or a static of the site's function that is declared before the site; none is foreign.
const char *rewrite_address_of_variable(Rewriter *rewriter, const SourceLoop *site, const Var *var);
const char *rewrite_address_of_function(Rewriter *rewriter, const SourceLoop *site, const Function *function);

const char *rewriter_finish(Rewriter *rewriter, size_t *size);
