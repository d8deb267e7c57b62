; A cleanup uses the packed bytes; with --bugs=coerce-before-landingpad they are unpacked ahead of its landingpad.
target triple = "amdgcn-amd-amdhsa"

declare void @repaint(ptr addrspace(1))
declare i32 @personality(...)

define void @repaint_or_restore(ptr addrspace(1) %pixel) personality ptr @personality {
entry:
  %saved = load <4 x i8>, ptr addrspace(1) %pixel, align 4
  invoke void @repaint(ptr addrspace(1) %pixel) to label %done unwind label %restore

done:
  ret void

restore:
  %error = landingpad { ptr, i32 } cleanup
  store <4 x i8> %saved, ptr addrspace(1) %pixel, align 4
  resume { ptr, i32 } %error
}
