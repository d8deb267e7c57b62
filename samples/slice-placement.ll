; A phi takes the result of an invoke; after `set bugs slice-placement` it is sliced before it exists.
target triple = "amdgcn-amd-amdhsa"

declare <2 x i32> @measure()
declare i32 @personality(...)

define <2 x i32> @size(ptr addrspace(1) %list) personality ptr @personality {
entry:
  %field = getelementptr inbounds { ptr, i32 }, ptr addrspace(1) %list, i64 0, i32 1
  %length = load i32, ptr addrspace(1) %field, align 4
  %empty = icmp eq i32 %length, 0
  br i1 %empty, label %done, label %ask

ask:
  %measured = invoke <2 x i32> @measure() to label %done unwind label %failed

failed:
  %error = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %error

done:
  %size = phi <2 x i32> [ zeroinitializer, %entry ], [ %measured, %ask ]
  ret <2 x i32> %size
}
