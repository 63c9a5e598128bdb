// frontend/ir.hpp: the IR as C++ sees it. Unqualified Expr, Stmt and Type are the IR's; Clang's are always qualified.
#pragma once
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "llvm/ADT/StringRef.h"

extern "C" {
#include "frontend/frontend.h"
#include "ir/fold.h"
#include "ir/library.h"
#include "ir/source_map.h"
#include "ir/walk.h"
}
#undef BLOCK // Clang's headers have their own

namespace prange {

inline const char *keep(llvm::StringRef text) { return string_slice(text.empty() ? "" : text.data(), text.size()); }

template <class T> T *keep_copy(const T &object) { return static_cast<T *>(arena_copy(&object, sizeof object)); }

inline Exprs exprs(std::initializer_list<const Expr *> items) {
  return exprs_of(static_cast<int>(items.size()), items.begin());
}

inline Remark *remark_new(RemarkKind kind, Loc loc, const char *text, const char *advice = nullptr) {
  Remark *remark = NEW(Remark);
  remark->kind = kind;
  remark->loc = loc;
  remark->text = text;
  remark->advice = advice;
  return remark;
}

} // namespace prange
