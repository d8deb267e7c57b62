; The division is done in 64 bits so that -2^31 / -1 fits; with --bugs=div64-shrink it is shrunk to 32 again.
target triple = "amdgcn-amd-amdhsa"

define i64 @safe_divide(i32 %dividend, i32 %divisor) {
entry:
  %a = sext i32 %dividend to i64
  %b = sext i32 %divisor to i64
  %zero = icmp eq i32 %divisor, 0
  br i1 %zero, label %done, label %divide

divide:
  %quotient = sdiv i64 %a, %b
  br label %done

done:
  %result = phi i64 [ 0, %entry ], [ %quotient, %divide ]
  ret i64 %result
}
