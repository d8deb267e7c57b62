; A phi takes the result of an invoke; with --bugs=slice-placement it is sliced before it exists.
target triple = "amdgcn-amd-amdhsa"

declare <2 x i32> @measure()
declare i32 @personality(...)

define <2 x i32> @size(i1 %empty) personality ptr @personality {
entry:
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
