// frontend/program_types.cpp: types, their layouts, and constants; see program.hpp.
#include "frontend/program.hpp"

#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/TargetInfo.h"

#include <cmath>

namespace prange {
namespace {

using llvm::dyn_cast;

bool is_standard_floating(const clang::ASTContext &context, clang::QualType type) {
  return llvm::any_of(std::array{context.FloatTy, context.DoubleTy, context.LongDoubleTy},
                      [&](clang::QualType standard) { return context.hasSameUnqualifiedType(type, standard); });
}

int bit_width_of(const clang::FieldDecl *field) {
  return static_cast<int>(field->getBitWidth()->EvaluateKnownConstInt(field->getASTContext()).getZExtValue());
}

const Expr *floating_constant(const Type *type, const llvm::APFloat &value) {
  if (value.isNaN())
    return expr_float(type, std::copysign(static_cast<long double>(NAN), value.isNegative() ? -1.0L : 1.0L));
  char exact[64];
  value.convertToHexString(exact, 0, false, llvm::APFloat::rmNearestTiesToEven);
  return expr_float(type, std::strtold(exact, nullptr));
}

const Expr *integer_constant(const Type *type, const llvm::APSInt &value) {
  if (type->is_signed ? value.isSignedIntN(64) : value.isIntN(64))
    return expr_int(type, type->is_signed ? value.getSExtValue() : static_cast<int64_t>(value.getZExtValue()));
  auto half = [&](unsigned shift) {
    return expr_cast(type, expr_int(type_size(), static_cast<int64_t>(value.extractBitsAsZExtValue(64, shift))));
  };
  return expr_binary(OP_OR, expr_binary(OP_SHIFT_LEFT, half(64), expr_int(type_int(), 64)), half(0));
}

} // namespace

const Type *Program::type(const clang::ASTContext &context, clang::QualType sugared) {
  clang::QualType plain = sugared.getCanonicalType();
  if (plain->isVoidType())
    return type_void();
  if (plain->isBooleanType())
    return type_bool();
  if (plain->isNullPtrType())
    return type_pointer(type_void());
  if (plain->isPointerType())
    return type_pointer(type(context, plain->getPointeeType()));
  if (const clang::RecordDecl *decl = plain->getAsRecordDecl())
    return record(decl);
  if (const clang::ArrayType *array = context.getAsArrayType(plain)) {
    const auto *sized = dyn_cast<clang::ConstantArrayType>(array);
    const Type *element = type(context, array->getElementType());
    if (plain->isVariableArrayType() || array->getElementType()->isVariableArrayType())
      return element;
    return type_array(element, sized ? sized->getSize().getSExtValue() : 0);
  }
  if (const auto *function = plain->getAs<clang::FunctionType>()) {
    const auto *prototype = dyn_cast<clang::FunctionProtoType>(function);
    Types parameters = {};
    for (clang::QualType parameter : prototype ? prototype->getParamTypes() : llvm::ArrayRef<clang::QualType>())
      PUSH(parameters, type(context, parameter));
    return type_function(type(context, function->getReturnType()), parameters, prototype && prototype->isVariadic());
  }
  if (plain->isIncompleteType() || plain->isPlaceholderType() || plain->isSizelessType())
    return type_opaque(0, 1);
  int64_t size = context.getTypeSizeInChars(plain).getQuantity();
  if (plain->isIntegerType() && !plain->isBitIntType())
    return type_integer(size, plain->isSignedIntegerOrEnumerationType());
  if (is_standard_floating(context, plain))
    return type_float(size);
  if (const auto *complex = plain->getAs<clang::ComplexType>();
      complex && is_standard_floating(context, complex->getElementType()))
    return type_complex(type_float(size / 2));
  return type_opaque(size, context.getTypeAlignInChars(plain).getQuantity());
}

// ---- Records

// Records of different files are one type if this is the same. Pointers go by name, since they may lead back.
std::string Program::record_signature(const clang::RecordDecl *definition) {
  const clang::ASTContext &context = definition->getASTContext();
  const clang::ASTRecordLayout &layout = context.getASTRecordLayout(definition);
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  std::string signature;
  llvm::raw_string_ostream out(signature);
  const clang::TypedefNameDecl *alias = definition->getTypedefNameForAnonDecl();
  out << definition->getKindName() << ' ' << (alias ? alias->getName() : definition->getName()) << ' '
      << layout.getSize().getQuantity() << ' ' << layout.getAlignment().getQuantity();
  for (const clang::FieldDecl *member : definition->fields()) {
    out << ';' << member->getName() << ' ' << layout.getFieldOffset(member->getFieldIndex()) << ' '
        << (member->isBitField() ? bit_width_of(member) : -1) << ' ';
    if (context.getBaseElementType(member->getType())->isPointerType())
      member->getType().getCanonicalType().print(out, policy);
    else
      out << type(context, member->getType());
  }
  return signature;
}

const Type *Program::record(const clang::RecordDecl *decl) {
  if (const Type *known = records_.lookup(decl->getCanonicalDecl()))
    return known;
  const clang::RecordDecl *definition = decl->getDefinition();
  std::string signature = definition ? record_signature(definition) : decl->getName().str();
  if (const Type *same = records_by_signature_.lookup(signature))
    return records_[decl->getCanonicalDecl()] = same;
  Type *made = NEW(Type);
  records_[decl->getCanonicalDecl()] = records_by_signature_[signature] = made;
  made->kind = TYPE_RECORD;
  made->is_union = decl->isUnion();
  made->align = 1;
  if (const clang::TypedefNameDecl *alias = decl->getTypedefNameForAnonDecl(); alias || decl->getIdentifier())
    made->name = keep(alias ? alias->getName() : decl->getName());
  if (!definition)
    return made;
  const clang::ASTRecordLayout &layout = decl->getASTContext().getASTRecordLayout(definition);
  made->size = layout.getSize().getQuantity();
  made->align = layout.getAlignment().getQuantity();
  made->is_complete = true;
  made->is_packed = definition->hasAttr<clang::PackedAttr>();
  const auto *pack = definition->getAttr<clang::MaxFieldAlignmentAttr>();
  made->pragma_pack = pack ? pack->getAlignment() / 8 : decl->getLangOpts().PackStruct;
  add_fields(made, definition);
  return made;
}

void Program::add_fields(Type *record, const clang::RecordDecl *definition) {
  const clang::ASTContext &context = definition->getASTContext();
  std::vector<Field *> run; // of adjacent bit-fields, which are one memory location
  for (const clang::FieldDecl *member : definition->fields()) {
    auto first_bit = static_cast<int64_t>(context.getFieldOffset(member));
    Field *field = NEW(Field);
    PUSH(record->fields, field);
    field->name = member->getIdentifier() ? keep(member->getName()) : nullptr;
    field->type = type(context, member->getType());
    field->offset = first_bit / 8;
    field->size = field->type->size;
    field->is_restrict = member->getType().isRestrictQualified();
    field->is_bit_field = member->isBitField();
    field->bit_width = member->isBitField() ? bit_width_of(member) : 0;
    int64_t align = context.getTypeAlignInChars(member->getType()).getQuantity();
    field->is_packed = member->hasAttr<clang::PackedAttr>() || align < field->type->align;
    bool is_realigned = align != field->type->align && !record->is_packed;
    field->declared_align = std::max<int64_t>(member->getMaxAlignment() / 8, is_realigned ? align : 0);

    if (field->bit_width == 0 || record->is_union)
      run.clear();
    if (field->bit_width > 0)
      run.push_back(field);
    for (Field *sharer : run) {
      sharer->offset = run.front()->offset;
      sharer->size = (first_bit + field->bit_width + 7) / 8 - sharer->offset;
    }
  }
}

const Field *Program::field(const clang::FieldDecl *decl) {
  return record(decl->getParent())->fields.items[decl->getFieldIndex()];
}

// ---- Constants

const Expr *Program::constant(const clang::ASTContext &context, const clang::Expr *expr) {
  const Type *result = type(context, expr->getType());
  clang::Expr::EvalResult evaluated;
  if (!type_is_scalar(result) || !expr->EvaluateAsRValue(evaluated, context) || evaluated.HasSideEffects)
    return nullptr;
  const clang::APValue &value = evaluated.Val;
  if (value.isInt())
    return integer_constant(result, value.getInt());
  if (value.isFloat())
    return floating_constant(result, value.getFloat());
  if (value.isComplexFloat())
    return expr_binary(OP_MAKE_COMPLEX, floating_constant(result->element, value.getComplexFloatReal()),
                       floating_constant(result->element, value.getComplexFloatImag()));
  return value.isLValue() && value.isNullPointer() ? expr_zero(result) : nullptr;
}

const Expr *Program::string(const clang::ASTContext &context, const clang::StringLiteral *literal,
                            clang::QualType array) {
  Expr *expr = NEW(Expr);
  expr->kind = EXPR_STRING;
  expr->type = type(context, array);
  char *bytes = NEW_ARRAY(char, expr->type->size + 1);
  llvm::copy(literal->getBytes().take_front(static_cast<size_t>(expr->type->size)), bytes);
  expr->text = bytes;
  return expr;
}

const Expr *Program::initial_value(const clang::ASTContext &context, const clang::Expr *init,
                                   llvm::function_ref<const Expr *(const clang::Expr *)> leaf) {
  const Type *result = type(context, init->getType());
  if (const auto *literal = dyn_cast<clang::StringLiteral>(init->IgnoreParens()))
    return string(context, literal, init->getType());
  const auto *list = dyn_cast<clang::InitListExpr>(init);
  if (result->kind == TYPE_OPAQUE || (!list && !llvm::isa<clang::ImplicitValueInitExpr>(init)))
    return leaf(init);
  if (!list || list->getNumInits() == 0)
    return expr_zero(result);
  if (list->isStringLiteralInit() || list->isTransparent())
    return initial_value(context, list->getInit(0), leaf);

  Exprs elements = {};
  auto next_field = [&] { return result->fields.items[elements.count]; };
  bool is_struct = result->kind == TYPE_RECORD && !result->is_union;
  for (const clang::Expr *part : list->inits()) {
    while (is_struct && next_field()->is_bit_field && !next_field()->name)
      PUSH(elements, expr_zero(next_field()->type));
    const Expr *element = initial_value(context, part, leaf);
    if (!element)
      return nullptr;
    PUSH(elements, is_struct && type_is_scalar(element->type) ? expr_cast(next_field()->type, element) : element);
  }
  if (result->kind == TYPE_COMPLEX && elements.count == 2)
    return expr_binary(OP_MAKE_COMPLEX, elements.items[0], elements.items[1]);
  if (type_is_scalar(result))
    return expr_cast(result, elements.items[0]);
  Expr *aggregate = keep_copy(*expr_aggregate(result, elements));
  if (result->is_union)
    aggregate->field = field(list->getInitializedFieldInUnion());
  return aggregate;
}

} // namespace prange
