package ir

// The intrinsics that the compiler knows, named after their spelling.
const (
	NotIntrinsic     Intrinsic = iota
	UnknownIntrinsic           // any other llvm.* function
	LLVMAbs
	LLVMSmax
	LLVMSmin
	LLVMUmax
	LLVMUmin
	LLVMScmp
	LLVMUcmp
	LLVMBswap
	LLVMBitreverse
	LLVMCtpop
	LLVMCtlz
	LLVMCttz
	LLVMFshl
	LLVMFshr
	LLVMSaddSat
	LLVMUaddSat
	LLVMSsubSat
	LLVMUsubSat
	LLVMSshlSat
	LLVMUshlSat
	LLVMSaddWithOverflow
	LLVMUaddWithOverflow
	LLVMSsubWithOverflow
	LLVMUsubWithOverflow
	LLVMSmulWithOverflow
	LLVMUmulWithOverflow
	LLVMFabs
	LLVMCopysign
	LLVMSqrt
	LLVMFma
	LLVMFmuladd
	LLVMFloor
	LLVMCeil
	LLVMTrunc
	LLVMRint
	LLVMNearbyint
	LLVMRound
	LLVMRoundeven
	LLVMLround
	LLVMLlround
	LLVMLrint
	LLVMLlrint
	LLVMMinnum
	LLVMMaxnum
	LLVMMinimum
	LLVMMaximum
	LLVMMinimumnum
	LLVMMaximumnum
	LLVMCanonicalize
	LLVMIsFpclass
	LLVMLdexp
	LLVMFrexp
	LLVMModf
	LLVMFptosiSat
	LLVMFptouiSat
	LLVMArithmeticFence
	LLVMSin
	LLVMCos
	LLVMExp
	LLVMExp2
	LLVMExp10
	LLVMLog
	LLVMLog2
	LLVMLog10
	LLVMPow
	LLVMPowi
	LLVMConvertToFp16
	LLVMConvertFromFp16
	LLVMVectorInsert
	LLVMVectorReduceAdd
	LLVMVectorReduceMul
	LLVMVectorReduceAnd
	LLVMVectorReduceOr
	LLVMVectorReduceXor
	LLVMVectorReduceSmax
	LLVMVectorReduceSmin
	LLVMVectorReduceUmax
	LLVMVectorReduceUmin
	LLVMVectorReduceFadd
	LLVMVectorReduceFmul
	LLVMVectorReduceFmax
	LLVMVectorReduceFmin
	LLVMVectorReduceFmaximum
	LLVMVectorReduceFminimum
	LLVMMemcpy
	LLVMMemcpyInline
	LLVMMemmove
	LLVMMemset
	LLVMMemsetInline
	LLVMPtrmask
	LLVMStacksave
	LLVMStackrestore
	LLVMReturnaddress
	LLVMFrameaddress
	LLVMVaStart
	LLVMVaEnd
	LLVMVaCopy
	LLVMLifetimeStart
	LLVMLifetimeEnd
	LLVMInvariantStart
	LLVMInvariantEnd
	LLVMAssume
	LLVMExperimentalNoaliasScopeDecl
	LLVMSideeffect
	LLVMDonothing
	LLVMPrefetch
	LLVMLaunderInvariantGroup
	LLVMStripInvariantGroup
	LLVMExpect
	LLVMExpectWithProbability
	LLVMIsConstant
	LLVMObjectsize
	LLVMTrap
	LLVMDebugtrap
	LLVMUbsantrap
	LLVMReadcyclecounter
	LLVMReadsteadycounter
	LLVMReadRegister
	GCNWorkitemIDX
	GCNWorkitemIDY
	GCNWorkitemIDZ
	GCNWorkgroupIDX
	GCNWorkgroupIDY
	GCNWorkgroupIDZ
	GCNDispatchPtr
	GCNDispatchID
	GCNQueuePtr
	GCNKernargSegmentPtr
	GCNImplicitargPtr
	GCNWavefrontsize
	GCNGroupstaticsize
	GCNLdsKernelID
	GCNIsShared
	GCNIsPrivate
	GCNAddrspacecastNonnull
	GCNMulU24
	GCNMulI24
	GCNMulhiU24
	GCNMulhiI24
	GCNUbfe
	GCNSbfe
	GCNSffbh
	GCNPerm
	GCNAlignbyte
	GCNLerp
	GCNSadU8
	GCNSadHiU8
	GCNSadU16
	GCNMsadU8
	GCNRcp
	GCNRsq
	GCNRsqClamp
	GCNSqrt
	GCNExp2
	GCNLog
	GCNSin
	GCNCos
	GCNFract
	GCNFrexpMant
	GCNFrexpExp
	GCNLdexp
	GCNClass
	GCNFmed3
	GCNFmadFtz
	GCNFmulLegacy
	GCNFdivFast
	GCNDivScale
	GCNDivFmas
	GCNDivFixup
	GCNTrigPreop
	GCNCvtPkrtz
	GCNCvtPkU8F32
	GCNCubeid
	GCNCubema
	GCNCubesc
	GCNCubetc
	GCNMbcntLo
	GCNMbcntHi
	GCNBallot
	GCNInverseBallot
	GCNIcmp
	GCNFcmp
	GCNReadfirstlane
	GCNReadlane
	GCNWritelane
	GCNDsBpermute
	GCNDsPermute
	GCNDsSwizzle
	GCNUpdateDpp
	GCNMovDpp
	GCNSetInactive
	GCNStrictWwm
	GCNWaveReduceAdd
	GCNWaveReduceMin
	GCNWaveReduceMax
	GCNWaveReduceUmin
	GCNWaveReduceUmax
	GCNWaveReduceAnd
	GCNWaveReduceOr
	GCNWaveReduceXor
	GCNIf
	GCNElse
	GCNIfBreak
	GCNLoop
	GCNEndCf
	GCNUnreachable
	GCNSBarrier
	GCNWaveBarrier
	GCNSchedBarrier
	GCNSchedGroupBarrier
	GCNSWaitcnt
	GCNSSleep
	GCNSNop
	GCNSSetprio
	GCNSSendmsg
	GCNSSendmsghalt
	GCNSGetreg
	GCNSSetreg
	GCNSGetpc
	GCNSMemtime
	GCNSMemrealtime
	GCNSDcacheInv
	GCNBufferWbinvl1
	GCNBufferWbinvl1Vol
	GCNEndpgm
	R600ReadTidigX
	R600ReadTidigY
	R600ReadTidigZ
	R600ReadTgidX
	R600ReadTgidY
	R600ReadTgidZ
	R600ReadNgroupsX
	R600ReadNgroupsY
	R600ReadNgroupsZ
	R600ReadGlobalSizeX
	R600ReadGlobalSizeY
	R600ReadGlobalSizeZ
	R600ReadLocalSizeX
	R600ReadLocalSizeY
	R600ReadLocalSizeZ
	R600ImplicitargPtr
	R600GroupBarrier
	R600RecipsqrtIeee
)

var intrinsics = [...]intrinsicRow{
	LLVMAbs:                          {"llvm.abs", "I (I, #i1)", pure},
	LLVMSmax:                         {"llvm.smax", "I (I, I)", pure},
	LLVMSmin:                         {"llvm.smin", "I (I, I)", pure},
	LLVMUmax:                         {"llvm.umax", "I (I, I)", pure},
	LLVMUmin:                         {"llvm.umin", "I (I, I)", pure},
	LLVMScmp:                         {"llvm.scmp", "I (J, J)", pure},
	LLVMUcmp:                         {"llvm.ucmp", "I (J, J)", pure},
	LLVMBswap:                        {"llvm.bswap", "I (I)", pure},
	LLVMBitreverse:                   {"llvm.bitreverse", "I (I)", pure},
	LLVMCtpop:                        {"llvm.ctpop", "I (I)", pure},
	LLVMCtlz:                         {"llvm.ctlz", "I (I, #i1)", pure},
	LLVMCttz:                         {"llvm.cttz", "I (I, #i1)", pure},
	LLVMFshl:                         {"llvm.fshl", "I (I, I, I)", pure},
	LLVMFshr:                         {"llvm.fshr", "I (I, I, I)", pure},
	LLVMSaddSat:                      {"llvm.sadd.sat", "I (I, I)", pure},
	LLVMUaddSat:                      {"llvm.uadd.sat", "I (I, I)", pure},
	LLVMSsubSat:                      {"llvm.ssub.sat", "I (I, I)", pure},
	LLVMUsubSat:                      {"llvm.usub.sat", "I (I, I)", pure},
	LLVMSshlSat:                      {"llvm.sshl.sat", "I (I, I)", pure},
	LLVMUshlSat:                      {"llvm.ushl.sat", "I (I, I)", pure},
	LLVMSaddWithOverflow:             {"llvm.sadd.with.overflow", "{I i1:I} (I, I)", pure},
	LLVMUaddWithOverflow:             {"llvm.uadd.with.overflow", "{I i1:I} (I, I)", pure},
	LLVMSsubWithOverflow:             {"llvm.ssub.with.overflow", "{I i1:I} (I, I)", pure},
	LLVMUsubWithOverflow:             {"llvm.usub.with.overflow", "{I i1:I} (I, I)", pure},
	LLVMSmulWithOverflow:             {"llvm.smul.with.overflow", "{I i1:I} (I, I)", pure},
	LLVMUmulWithOverflow:             {"llvm.umul.with.overflow", "{I i1:I} (I, I)", pure},
	LLVMFabs:                         {"llvm.fabs", "F (F)", pure},
	LLVMCopysign:                     {"llvm.copysign", "F (F, F)", pure},
	LLVMSqrt:                         {"llvm.sqrt", "F (F)", pure},
	LLVMFma:                          {"llvm.fma", "F (F, F, F)", pure},
	LLVMFmuladd:                      {"llvm.fmuladd", "F (F, F, F)", pure},
	LLVMFloor:                        {"llvm.floor", "F (F)", pure},
	LLVMCeil:                         {"llvm.ceil", "F (F)", pure},
	LLVMTrunc:                        {"llvm.trunc", "F (F)", pure},
	LLVMRint:                         {"llvm.rint", "F (F)", pure},
	LLVMNearbyint:                    {"llvm.nearbyint", "F (F)", pure},
	LLVMRound:                        {"llvm.round", "F (F)", pure},
	LLVMRoundeven:                    {"llvm.roundeven", "F (F)", pure},
	LLVMLround:                       {"llvm.lround", "I (F)", pure},
	LLVMLlround:                      {"llvm.llround", "I (F)", pure},
	LLVMLrint:                        {"llvm.lrint", "I (F)", pure},
	LLVMLlrint:                       {"llvm.llrint", "I (F)", pure},
	LLVMMinnum:                       {"llvm.minnum", "F (F, F)", pure},
	LLVMMaxnum:                       {"llvm.maxnum", "F (F, F)", pure},
	LLVMMinimum:                      {"llvm.minimum", "F (F, F)", pure},
	LLVMMaximum:                      {"llvm.maximum", "F (F, F)", pure},
	LLVMMinimumnum:                   {"llvm.minimumnum", "F (F, F)", pure},
	LLVMMaximumnum:                   {"llvm.maximumnum", "F (F, F)", pure},
	LLVMCanonicalize:                 {"llvm.canonicalize", "F (F)", pure},
	LLVMIsFpclass:                    {"llvm.is.fpclass", "i1:F (F, #i32)", pure},
	LLVMLdexp:                        {"llvm.ldexp", "F (F, I)", pure},
	LLVMFrexp:                        {"llvm.frexp", "{F I} (F)", pure},
	LLVMModf:                         {"llvm.modf", "{F F} (F)", pure},
	LLVMFptosiSat:                    {"llvm.fptosi.sat", "I (F)", pure},
	LLVMFptouiSat:                    {"llvm.fptoui.sat", "I (F)", pure},
	LLVMArithmeticFence:              {"llvm.arithmetic.fence", "F (F)", pure},
	LLVMSin:                          {"llvm.sin", "F (F)", pure},
	LLVMCos:                          {"llvm.cos", "F (F)", pure},
	LLVMExp:                          {"llvm.exp", "F (F)", pure},
	LLVMExp2:                         {"llvm.exp2", "F (F)", pure},
	LLVMExp10:                        {"llvm.exp10", "F (F)", pure},
	LLVMLog:                          {"llvm.log", "F (F)", pure},
	LLVMLog2:                         {"llvm.log2", "F (F)", pure},
	LLVMLog10:                        {"llvm.log10", "F (F)", pure},
	LLVMPow:                          {"llvm.pow", "F (F, F)", pure},
	LLVMPowi:                         {"llvm.powi", "F (F, I)", pure},
	LLVMConvertToFp16:                {"llvm.convert.to.fp16", "i16 (F)", pure},
	LLVMConvertFromFp16:              {"llvm.convert.from.fp16", "F (i16)", pure},
	LLVMVectorInsert:                 {"llvm.vector.insert", "A (A, B, #i64)", pure},
	LLVMVectorReduceAdd:              {"llvm.vector.reduce.add", "elem:V (V)", pure},
	LLVMVectorReduceMul:              {"llvm.vector.reduce.mul", "elem:V (V)", pure},
	LLVMVectorReduceAnd:              {"llvm.vector.reduce.and", "elem:V (V)", pure},
	LLVMVectorReduceOr:               {"llvm.vector.reduce.or", "elem:V (V)", pure},
	LLVMVectorReduceXor:              {"llvm.vector.reduce.xor", "elem:V (V)", pure},
	LLVMVectorReduceSmax:             {"llvm.vector.reduce.smax", "elem:V (V)", pure},
	LLVMVectorReduceSmin:             {"llvm.vector.reduce.smin", "elem:V (V)", pure},
	LLVMVectorReduceUmax:             {"llvm.vector.reduce.umax", "elem:V (V)", pure},
	LLVMVectorReduceUmin:             {"llvm.vector.reduce.umin", "elem:V (V)", pure},
	LLVMVectorReduceFadd:             {"llvm.vector.reduce.fadd", "elem:W (elem:W, W)", pure},
	LLVMVectorReduceFmul:             {"llvm.vector.reduce.fmul", "elem:W (elem:W, W)", pure},
	LLVMVectorReduceFmax:             {"llvm.vector.reduce.fmax", "elem:W (W)", pure},
	LLVMVectorReduceFmin:             {"llvm.vector.reduce.fmin", "elem:W (W)", pure},
	LLVMVectorReduceFmaximum:         {"llvm.vector.reduce.fmaximum", "elem:W (W)", pure},
	LLVMVectorReduceFminimum:         {"llvm.vector.reduce.fminimum", "elem:W (W)", pure},
	LLVMMemcpy:                       {"llvm.memcpy", "void (P, Q, I, #i1)", touchesArgs},
	LLVMMemcpyInline:                 {"llvm.memcpy.inline", "void (P, Q, I, #i1)", touchesArgs},
	LLVMMemmove:                      {"llvm.memmove", "void (P, Q, I, #i1)", touchesArgs},
	LLVMMemset:                       {"llvm.memset", "void (P, i8, I, #i1)", touchesArgs},
	LLVMMemsetInline:                 {"llvm.memset.inline", "void (P, i8, I, #i1)", touchesArgs},
	LLVMPtrmask:                      {"llvm.ptrmask", "O (O, I)", pure},
	LLVMStacksave:                    {"llvm.stacksave", "P ()", touchesAll},
	LLVMStackrestore:                 {"llvm.stackrestore", "void (P)", touchesAll},
	LLVMReturnaddress:                {"llvm.returnaddress", "p0 (#i32)", pure},
	LLVMFrameaddress:                 {"llvm.frameaddress", "P (#i32)", pure},
	LLVMVaStart:                      {"llvm.va_start", "void (P)", touchesArgs},
	LLVMVaEnd:                        {"llvm.va_end", "void (P)", touchesArgs},
	LLVMVaCopy:                       {"llvm.va_copy", "void (P, P)", touchesArgs},
	LLVMLifetimeStart:                {"llvm.lifetime.start", "void (P)", touchesArgs | hint},
	LLVMLifetimeEnd:                  {"llvm.lifetime.end", "void (P)", touchesArgs | hint},
	LLVMInvariantStart:               {"llvm.invariant.start", "p0 (#i64, P)", touchesArgs | hint},
	LLVMInvariantEnd:                 {"llvm.invariant.end", "void (p0, #i64, P)", touchesArgs | hint},
	LLVMAssume:                       {"llvm.assume", "void (i1)", touchesHidden | hint},
	LLVMExperimentalNoaliasScopeDecl: {"llvm.experimental.noalias.scope.decl", "void (metadata)", touchesHidden | hint},
	LLVMSideeffect:                   {"llvm.sideeffect", "void ()", touchesHidden | hint},
	LLVMDonothing:                    {"llvm.donothing", "void ()", pure | hint},
	LLVMPrefetch:                     {"llvm.prefetch", "void (P, #i32=0..2, #i32=0..4, #i32=0..2)", touchesHidden | hint},
	LLVMLaunderInvariantGroup:        {"llvm.launder.invariant.group", "P (P)", pure},
	LLVMStripInvariantGroup:          {"llvm.strip.invariant.group", "P (P)", pure},
	LLVMExpect:                       {"llvm.expect", "I (I, I)", pure},
	LLVMExpectWithProbability:        {"llvm.expect.with.probability", "I (I, I, #f64)", pure},
	LLVMIsConstant:                   {"llvm.is.constant", "i1 (T)", pure},
	LLVMObjectsize:                   {"llvm.objectsize", "I (P, #i1, #i1, #i1)", pure},
	LLVMTrap:                         {"llvm.trap", "void ()", touchesAll},
	LLVMDebugtrap:                    {"llvm.debugtrap", "void ()", touchesAll},
	LLVMUbsantrap:                    {"llvm.ubsantrap", "void (#i8)", touchesAll},
	LLVMReadcyclecounter:             {"llvm.readcyclecounter", "i64 ()", touchesHidden},
	LLVMReadsteadycounter:            {"llvm.readsteadycounter", "i64 ()", touchesHidden},
	LLVMReadRegister:                 {"llvm.read_register", "I (metadata)", touchesHidden},
	GCNWorkitemIDX:                   {"llvm.amdgcn.workitem.id.x", "i32 ()", pure | perLane},
	GCNWorkitemIDY:                   {"llvm.amdgcn.workitem.id.y", "i32 ()", pure | perLane},
	GCNWorkitemIDZ:                   {"llvm.amdgcn.workitem.id.z", "i32 ()", pure | perLane},
	GCNWorkgroupIDX:                  {"llvm.amdgcn.workgroup.id.x", "i32 ()", pure},
	GCNWorkgroupIDY:                  {"llvm.amdgcn.workgroup.id.y", "i32 ()", pure},
	GCNWorkgroupIDZ:                  {"llvm.amdgcn.workgroup.id.z", "i32 ()", pure},
	GCNDispatchPtr:                   {"llvm.amdgcn.dispatch.ptr", "p4 ()", pure},
	GCNDispatchID:                    {"llvm.amdgcn.dispatch.id", "i64 ()", pure},
	GCNQueuePtr:                      {"llvm.amdgcn.queue.ptr", "p4 ()", pure},
	GCNKernargSegmentPtr:             {"llvm.amdgcn.kernarg.segment.ptr", "p4 ()", pure},
	GCNImplicitargPtr:                {"llvm.amdgcn.implicitarg.ptr", "p4 ()", pure},
	GCNWavefrontsize:                 {"llvm.amdgcn.wavefrontsize", "i32 ()", pure},
	GCNGroupstaticsize:               {"llvm.amdgcn.groupstaticsize", "i32 ()", pure},
	GCNLdsKernelID:                   {"llvm.amdgcn.lds.kernel.id", "i32 ()", pure},
	GCNIsShared:                      {"llvm.amdgcn.is.shared", "i1 (p0)", pure},
	GCNIsPrivate:                     {"llvm.amdgcn.is.private", "i1 (p0)", pure},
	GCNAddrspacecastNonnull:          {"llvm.amdgcn.addrspacecast.nonnull", "P (Q)", pure},
	GCNMulU24:                        {"llvm.amdgcn.mul.u24", "I (i32, i32)", pure},
	GCNMulI24:                        {"llvm.amdgcn.mul.i24", "I (i32, i32)", pure},
	GCNMulhiU24:                      {"llvm.amdgcn.mulhi.u24", "i32 (i32, i32)", pure},
	GCNMulhiI24:                      {"llvm.amdgcn.mulhi.i24", "i32 (i32, i32)", pure},
	GCNUbfe:                          {"llvm.amdgcn.ubfe", "I (I, i32, i32)", pure},
	GCNSbfe:                          {"llvm.amdgcn.sbfe", "I (I, i32, i32)", pure},
	GCNSffbh:                         {"llvm.amdgcn.sffbh", "I (I)", pure},
	GCNPerm:                          {"llvm.amdgcn.perm", "i32 (i32, i32, i32)", pure},
	GCNAlignbyte:                     {"llvm.amdgcn.alignbyte", "i32 (i32, i32, i32)", pure},
	GCNLerp:                          {"llvm.amdgcn.lerp", "i32 (i32, i32, i32)", pure},
	GCNSadU8:                         {"llvm.amdgcn.sad.u8", "i32 (i32, i32, i32)", pure},
	GCNSadHiU8:                       {"llvm.amdgcn.sad.hi.u8", "i32 (i32, i32, i32)", pure},
	GCNSadU16:                        {"llvm.amdgcn.sad.u16", "i32 (i32, i32, i32)", pure},
	GCNMsadU8:                        {"llvm.amdgcn.msad.u8", "i32 (i32, i32, i32)", pure},
	GCNRcp:                           {"llvm.amdgcn.rcp", "F (F)", pure},
	GCNRsq:                           {"llvm.amdgcn.rsq", "F (F)", pure},
	GCNRsqClamp:                      {"llvm.amdgcn.rsq.clamp", "F (F)", pure},
	GCNSqrt:                          {"llvm.amdgcn.sqrt", "F (F)", pure},
	GCNExp2:                          {"llvm.amdgcn.exp2", "F (F)", pure},
	GCNLog:                           {"llvm.amdgcn.log", "F (F)", pure},
	GCNSin:                           {"llvm.amdgcn.sin", "F (F)", pure},
	GCNCos:                           {"llvm.amdgcn.cos", "F (F)", pure},
	GCNFract:                         {"llvm.amdgcn.fract", "F (F)", pure},
	GCNFrexpMant:                     {"llvm.amdgcn.frexp.mant", "F (F)", pure},
	GCNFrexpExp:                      {"llvm.amdgcn.frexp.exp", "I (F)", pure},
	GCNLdexp:                         {"llvm.amdgcn.ldexp", "F (F, i32)", pure},
	GCNClass:                         {"llvm.amdgcn.class", "i1 (F, i32)", pure},
	GCNFmed3:                         {"llvm.amdgcn.fmed3", "F (F, F, F)", pure},
	GCNFmadFtz:                       {"llvm.amdgcn.fmad.ftz", "F (F, F, F)", pure},
	GCNFmulLegacy:                    {"llvm.amdgcn.fmul.legacy", "f32 (f32, f32)", pure},
	GCNFdivFast:                      {"llvm.amdgcn.fdiv.fast", "f32 (f32, f32)", pure},
	GCNDivScale:                      {"llvm.amdgcn.div.scale", "{F i1} (F, F, #i1)", pure},
	GCNDivFmas:                       {"llvm.amdgcn.div.fmas", "F (F, F, F, i1)", pure},
	GCNDivFixup:                      {"llvm.amdgcn.div.fixup", "F (F, F, F)", pure},
	GCNTrigPreop:                     {"llvm.amdgcn.trig.preop", "F (F, i32)", pure},
	GCNCvtPkrtz:                      {"llvm.amdgcn.cvt.pkrtz", "v2f16 (f32, f32)", pure},
	GCNCvtPkU8F32:                    {"llvm.amdgcn.cvt.pk.u8.f32", "i32 (f32, i32, i32)", pure},
	GCNCubeid:                        {"llvm.amdgcn.cubeid", "f32 (f32, f32, f32)", pure},
	GCNCubema:                        {"llvm.amdgcn.cubema", "f32 (f32, f32, f32)", pure},
	GCNCubesc:                        {"llvm.amdgcn.cubesc", "f32 (f32, f32, f32)", pure},
	GCNCubetc:                        {"llvm.amdgcn.cubetc", "f32 (f32, f32, f32)", pure},
	GCNMbcntLo:                       {"llvm.amdgcn.mbcnt.lo", "i32 (i32, i32)", pure | perLane},
	GCNMbcntHi:                       {"llvm.amdgcn.mbcnt.hi", "i32 (i32, i32)", pure | perLane},
	GCNBallot:                        {"llvm.amdgcn.ballot", "I (i1)", pure | perWave},
	GCNInverseBallot:                 {"llvm.amdgcn.inverse.ballot", "i1 (I)", pure | perLane},
	GCNIcmp:                          {"llvm.amdgcn.icmp", "I (J, J, #i32)", pure | perWave},
	GCNFcmp:                          {"llvm.amdgcn.fcmp", "I (F, F, #i32)", pure | perWave},
	GCNReadfirstlane:                 {"llvm.amdgcn.readfirstlane", "T (T)", pure | perWave},
	GCNReadlane:                      {"llvm.amdgcn.readlane", "T (T, i32)", pure | perWave},
	GCNWritelane:                     {"llvm.amdgcn.writelane", "T (T, i32, T)", pure | perLane},
	GCNDsBpermute:                    {"llvm.amdgcn.ds.bpermute", "i32 (i32, i32)", pure | perLane},
	GCNDsPermute:                     {"llvm.amdgcn.ds.permute", "i32 (i32, i32)", pure | perLane},
	GCNDsSwizzle:                     {"llvm.amdgcn.ds.swizzle", "i32 (i32, #i32)", pure | perLane},
	GCNUpdateDpp:                     {"llvm.amdgcn.update.dpp", "T (T, T, #i32, #i32, #i32, #i1)", pure | perLane},
	GCNMovDpp:                        {"llvm.amdgcn.mov.dpp", "I (I, #i32, #i32, #i32, #i1)", pure | perLane},
	GCNSetInactive:                   {"llvm.amdgcn.set.inactive", "T (T, T)", pure | perLane},
	GCNStrictWwm:                     {"llvm.amdgcn.strict.wwm", "T (T)", pure},
	GCNWaveReduceAdd:                 {"llvm.amdgcn.wave.reduce.add", "T (T, #i32)", pure | perWave},
	GCNWaveReduceMin:                 {"llvm.amdgcn.wave.reduce.min", "T (T, #i32)", pure | perWave},
	GCNWaveReduceMax:                 {"llvm.amdgcn.wave.reduce.max", "T (T, #i32)", pure | perWave},
	GCNWaveReduceUmin:                {"llvm.amdgcn.wave.reduce.umin", "T (T, #i32)", pure | perWave},
	GCNWaveReduceUmax:                {"llvm.amdgcn.wave.reduce.umax", "T (T, #i32)", pure | perWave},
	GCNWaveReduceAnd:                 {"llvm.amdgcn.wave.reduce.and", "T (T, #i32)", pure | perWave},
	GCNWaveReduceOr:                  {"llvm.amdgcn.wave.reduce.or", "T (T, #i32)", pure | perWave},
	GCNWaveReduceXor:                 {"llvm.amdgcn.wave.reduce.xor", "T (T, #i32)", pure | perWave},
	GCNIf:                            {"llvm.amdgcn.if", "{i1 I} (i1)", touchesAll},
	GCNElse:                          {"llvm.amdgcn.else", "{i1 I} (J)", touchesAll},
	GCNIfBreak:                       {"llvm.amdgcn.if.break", "I (i1, I)", pure | perWave},
	GCNLoop:                          {"llvm.amdgcn.loop", "i1 (I)", touchesAll},
	GCNEndCf:                         {"llvm.amdgcn.end.cf", "void (I)", touchesAll},
	GCNUnreachable:                   {"llvm.amdgcn.unreachable", "void ()", touchesAll},
	GCNSBarrier:                      {"llvm.amdgcn.s.barrier", "void ()", touchesAll},
	GCNWaveBarrier:                   {"llvm.amdgcn.wave.barrier", "void ()", touchesAll},
	GCNSchedBarrier:                  {"llvm.amdgcn.sched.barrier", "void (#i32)", touchesHidden | hint},
	GCNSchedGroupBarrier:             {"llvm.amdgcn.sched.group.barrier", "void (#i32, #i32, #i32)", touchesHidden | hint},
	GCNSWaitcnt:                      {"llvm.amdgcn.s.waitcnt", "void (#i32)", touchesAll},
	GCNSSleep:                        {"llvm.amdgcn.s.sleep", "void (#i32)", touchesHidden},
	GCNSNop:                          {"llvm.amdgcn.s.nop", "void (#i16)", touchesHidden},
	GCNSSetprio:                      {"llvm.amdgcn.s.setprio", "void (#i16)", touchesHidden},
	GCNSSendmsg:                      {"llvm.amdgcn.s.sendmsg", "void (#i32, i32)", touchesAll},
	GCNSSendmsghalt:                  {"llvm.amdgcn.s.sendmsghalt", "void (#i32, i32)", touchesAll},
	GCNSGetreg:                       {"llvm.amdgcn.s.getreg", "i32 (#i32)", touchesHidden | perWave},
	GCNSSetreg:                       {"llvm.amdgcn.s.setreg", "void (#i32, i32)", touchesAll},
	GCNSGetpc:                        {"llvm.amdgcn.s.getpc", "i64 ()", pure | perWave},
	GCNSMemtime:                      {"llvm.amdgcn.s.memtime", "i64 ()", touchesHidden | perWave},
	GCNSMemrealtime:                  {"llvm.amdgcn.s.memrealtime", "i64 ()", touchesHidden | perWave},
	GCNSDcacheInv:                    {"llvm.amdgcn.s.dcache.inv", "void ()", touchesAll},
	GCNBufferWbinvl1:                 {"llvm.amdgcn.buffer.wbinvl1", "void ()", touchesAll},
	GCNBufferWbinvl1Vol:              {"llvm.amdgcn.buffer.wbinvl1.vol", "void ()", touchesAll},
	GCNEndpgm:                        {"llvm.amdgcn.endpgm", "void ()", touchesAll},
	R600ReadTidigX:                   {"llvm.r600.read.tidig.x", "i32 ()", pure | perLane},
	R600ReadTidigY:                   {"llvm.r600.read.tidig.y", "i32 ()", pure | perLane},
	R600ReadTidigZ:                   {"llvm.r600.read.tidig.z", "i32 ()", pure | perLane},
	R600ReadTgidX:                    {"llvm.r600.read.tgid.x", "i32 ()", pure},
	R600ReadTgidY:                    {"llvm.r600.read.tgid.y", "i32 ()", pure},
	R600ReadTgidZ:                    {"llvm.r600.read.tgid.z", "i32 ()", pure},
	R600ReadNgroupsX:                 {"llvm.r600.read.ngroups.x", "i32 ()", pure},
	R600ReadNgroupsY:                 {"llvm.r600.read.ngroups.y", "i32 ()", pure},
	R600ReadNgroupsZ:                 {"llvm.r600.read.ngroups.z", "i32 ()", pure},
	R600ReadGlobalSizeX:              {"llvm.r600.read.global.size.x", "i32 ()", pure},
	R600ReadGlobalSizeY:              {"llvm.r600.read.global.size.y", "i32 ()", pure},
	R600ReadGlobalSizeZ:              {"llvm.r600.read.global.size.z", "i32 ()", pure},
	R600ReadLocalSizeX:               {"llvm.r600.read.local.size.x", "i32 ()", pure},
	R600ReadLocalSizeY:               {"llvm.r600.read.local.size.y", "i32 ()", pure},
	R600ReadLocalSizeZ:               {"llvm.r600.read.local.size.z", "i32 ()", pure},
	R600ImplicitargPtr:               {"llvm.r600.implicitarg.ptr", "p7 ()", pure},
	R600GroupBarrier:                 {"llvm.r600.group.barrier", "void ()", touchesAll},
	R600RecipsqrtIeee:                {"llvm.r600.recipsqrt.ieee", "F (F)", pure},
}
