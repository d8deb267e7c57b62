; The division is done in 64 bits so that -2^31 / -1 fits; after `set bugs div64-shrink` it is shrunk to 32 again.
target triple = "amdgcn-amd-amdhsa"

; Divides without overflow. The caller says what a division by zero gives.
define i64 @safe_divide(ptr addrspace(1) %fallback, i32 %dividend, i32 %divisor) {
entry:
  %a = sext i32 %dividend to i64
  %b = sext i32 %divisor to i64
  %zero = icmp eq i32 %divisor, 0
  br i1 %zero, label %undefined, label %divide

undefined:
  %given = load i64, ptr addrspace(1) %fallback, align 8
  br label %done

divide:
  %quotient = sdiv i64 %a, %b
  br label %done

done:
  %result = phi i64 [ %given, %undefined ], [ %quotient, %divide ]
  ret i64 %result
}
