# Added to .clang-tidy by scripts/lint. That file stays readable by clang-tidy 14, and so by editors.
InheritParentConfig: true

# The checks that came after version 14, so that both versions ask the same of the code.
# readability-redundant-member-init has come to refuse `T member{};` too, which g++ needs in order
# to let a designated initialiser skip the member. The query below is the rest of that check.
Checks: >
  -bugprone-assignment-in-if-condition, -bugprone-bitwise-pointer-cast,
  -bugprone-capturing-this-in-member-variable, -bugprone-casting-through-void,
  -bugprone-chained-comparison, -bugprone-command-processor,
  -bugprone-compare-pointer-to-member-virtual-function,
  -bugprone-copy-constructor-mutates-argument, -bugprone-crtp-constructor-accessibility,
  -bugprone-default-operator-new-on-overaligned-type,
  -bugprone-derived-method-shadowing-base-method, -bugprone-empty-catch,
  -bugprone-exception-copy-constructor-throws, -bugprone-float-loop-counter,
  -bugprone-inc-dec-in-conditions, -bugprone-incorrect-enable-if,
  -bugprone-incorrect-enable-shared-from-this, -bugprone-invalid-enum-default-initialization,
  -bugprone-misleading-setter-of-reference, -bugprone-multi-level-implicit-pointer-conversion,
  -bugprone-multiple-new-in-one-expression, -bugprone-non-zero-enum-to-bool-conversion,
  -bugprone-nondeterministic-pointer-iteration-order, -bugprone-optional-value-conversion,
  -bugprone-pointer-arithmetic-on-polymorphic-object, -bugprone-random-generator-seed,
  -bugprone-raw-memory-call-on-non-trivial-type, -bugprone-return-const-ref-from-parameter,
  -bugprone-shared-ptr-array-mismatch, -bugprone-standalone-empty,
  -bugprone-std-namespace-modification, -bugprone-suspicious-realloc-usage,
  -bugprone-suspicious-stringview-data-usage, -bugprone-switch-missing-default-case,
  -bugprone-tagged-union-member-count, -bugprone-throwing-static-initialization,
  -bugprone-unchecked-optional-access, -bugprone-unchecked-string-to-number-conversion,
  -bugprone-unintended-char-ostream-output, -bugprone-unique-ptr-array-mismatch,
  -bugprone-unsafe-functions, -bugprone-unused-local-non-trivial-variable,
  -misc-anonymous-namespace-in-header, -misc-confusable-identifiers, -misc-const-correctness,
  -misc-coroutine-hostile-raii, -misc-header-include-cycle, -misc-include-cleaner,
  -misc-multiple-inheritance, -misc-override-with-different-visibility, -misc-predictable-rand,
  -misc-use-anonymous-namespace, -misc-use-internal-linkage, -modernize-avoid-c-style-cast,
  -modernize-avoid-setjmp-longjmp, -modernize-avoid-variadic-functions, -modernize-macro-to-enum,
  -modernize-min-max-use-initializer-list, -modernize-type-traits, -modernize-use-constraints,
  -modernize-use-designated-initializers, -modernize-use-integer-sign-comparison,
  -modernize-use-ranges, -modernize-use-scoped-lock, -modernize-use-starts-ends-with,
  -modernize-use-std-format, -modernize-use-std-numbers, -modernize-use-std-print,
  -performance-avoid-endl, -performance-enum-size, -performance-noexcept-destructor,
  -performance-noexcept-swap, -readability-ambiguous-smartptr-reset-call,
  -readability-avoid-nested-conditional-operator, -readability-avoid-return-with-void-value,
  -readability-avoid-unconditional-preprocessor-if, -readability-enum-initial-value,
  -readability-inconsistent-ifelse-braces, -readability-math-missing-parentheses,
  -readability-operators-representation, -readability-redundant-casting,
  -readability-redundant-inline-specifier, -readability-redundant-parentheses,
  -readability-redundant-typename, -readability-reference-to-constructed-temporary,
  -readability-use-concise-preprocessor-directives, -readability-use-std-min-max,
  -readability-redundant-member-init, custom-redundant-member-init
CheckOptions:
  # !(a < b && ...) is how a NaN is refused.
  readability-simplify-boolean-expr.SimplifyDeMorgan: false
  # These are numbers, and live in registers.
  performance-unnecessary-copy-initialization.AllowedTypes: odestep::Pack;odestep::Dual;multiprecision::number
  performance-no-automatic-move.AllowedTypes: multiprecision::number
CustomChecks:
  - Name: redundant-member-init
    Query: >
      match cxxConstructorDecl(unless(isInstantiated()), unless(isDelegatingConstructor()),
        forEachConstructorInitializer(cxxCtorInitializer(isWritten(),
          unless(forField(hasInClassInitializer(anything()))),
          withInitializer(cxxConstructExpr(argumentCountIs(0),
            hasDeclaration(cxxConstructorDecl(anyOf(isUserProvided(),
              allOf(unless(isImplicit()), ofClass(isInStdNamespace())))))).bind("initializer")))))
    Diagnostic:
      - {BindName: initializer, Message: this initializer is redundant, Level: Warning}
