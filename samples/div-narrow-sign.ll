; Two bytes divide to 128 when they are -128 and -1; after `set bugs div-narrow-sign` that comes out as -128.
target triple = "amdgcn-amd-amdhsa"

; Adds the ratio of a sample to its reference to a running total.
define i32 @sample_ratio(ptr addrspace(1) %total, i8 %sample, i8 %reference) {
entry:
  %a = sext i8 %sample to i32
  %b = sext i8 %reference to i32
  %silent = icmp eq i8 %reference, 0
  br i1 %silent, label %done, label %divide

divide:
  %quotient = sdiv i32 %a, %b
  br label %done

done:
  %ratio = phi i32 [ 0, %entry ], [ %quotient, %divide ]
  %before = load i32, ptr addrspace(1) %total, align 4
  %after = add i32 %before, %ratio
  store i32 %after, ptr addrspace(1) %total, align 4
  ret i32 %ratio
}
