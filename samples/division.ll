; A GPU has no divider, so one udiv becomes about twenty instructions. `why %quotient` leads from it to the code.
target triple = "amdgcn-amd-amdhsa"

; Shares items among workers: how many each gets, and whether this worker gets one more.
define i32 @share(ptr addrspace(5) %extra, i32 %items, i32 %workers, i32 %worker) {
entry:
  %nobody = icmp eq i32 %workers, 0
  br i1 %nobody, label %done, label %divide

divide:
  %quotient = udiv i32 %items, %workers
  %dealt = mul i32 %quotient, %workers
  %left = sub i32 %items, %dealt
  %lucky = icmp ult i32 %worker, %left
  %one = zext i1 %lucky to i32
  br label %done

done:
  %each = phi i32 [ 0, %entry ], [ %quotient, %divide ]
  %more = phi i32 [ 0, %entry ], [ %one, %divide ]
  store i32 %more, ptr addrspace(5) %extra, align 4
  ret i32 %each
}
