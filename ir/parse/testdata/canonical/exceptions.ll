declare i32 @unwinder(...)

declare i32 @risky()

define i32 @pads() personality ptr @unwinder {
entry:
  %v = invoke i32 @risky()
          to label %loop unwind label %pad

loop:                                             ; preds = %entry, %loop
  %seen = phi i32 [ %v, %entry ], [ %w, %loop ]
  %w = callbr i32 asm "", "=r,!i"()
          to label %out [label %loop]

out:                                              ; preds = %loop
  ret i32 %v

pad:                                              ; preds = %entry
  %e = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @risky]
  resume { ptr, i32 } %e
}

define void @funclets() personality ptr @unwinder {
entry:
  %v = invoke i32 @risky()
          to label %out unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %tidy

handler:                                          ; preds = %dispatch
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %out

tidy:                                             ; preds = %dispatch
  %tidying = cleanuppad within none []
  cleanupret from %tidying unwind to caller

out:                                              ; preds = %entry, %handler
  ret void
}
