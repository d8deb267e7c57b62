; A cleanup uses the packed bytes; after `set bugs coerce-before-landingpad` they are unpacked ahead of its landingpad.
target triple = "amdgcn-amd-amdhsa"

declare void @repaint(ptr addrspace(1))
declare i32 @personality(...)

define i32 @repaint_or_restore(ptr addrspace(1) %row, i32 %x) personality ptr @personality {
entry:
  %pixel = getelementptr inbounds <4 x i8>, ptr addrspace(1) %row, i32 %x
  %saved = load <4 x i8>, ptr addrspace(1) %pixel, align 4
  invoke void @repaint(ptr addrspace(1) %pixel) to label %done unwind label %restore

done:
  %painted = load i32, ptr addrspace(1) %pixel, align 4
  ret i32 %painted

restore:
  %error = landingpad { ptr, i32 } cleanup
  store <4 x i8> %saved, ptr addrspace(1) %pixel, align 4
  resume { ptr, i32 } %error
}
