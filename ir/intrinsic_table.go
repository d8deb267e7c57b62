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
	LLVMAbs:                          {"llvm.abs", []overload{result}, pure},
	LLVMSmax:                         {"llvm.smax", []overload{result}, pure},
	LLVMSmin:                         {"llvm.smin", []overload{result}, pure},
	LLVMUmax:                         {"llvm.umax", []overload{result}, pure},
	LLVMUmin:                         {"llvm.umin", []overload{result}, pure},
	LLVMScmp:                         {"llvm.scmp", []overload{result, arg0}, pure},
	LLVMUcmp:                         {"llvm.ucmp", []overload{result, arg0}, pure},
	LLVMBswap:                        {"llvm.bswap", []overload{result}, pure},
	LLVMBitreverse:                   {"llvm.bitreverse", []overload{result}, pure},
	LLVMCtpop:                        {"llvm.ctpop", []overload{result}, pure},
	LLVMCtlz:                         {"llvm.ctlz", []overload{result}, pure},
	LLVMCttz:                         {"llvm.cttz", []overload{result}, pure},
	LLVMFshl:                         {"llvm.fshl", []overload{result}, pure},
	LLVMFshr:                         {"llvm.fshr", []overload{result}, pure},
	LLVMSaddSat:                      {"llvm.sadd.sat", []overload{result}, pure},
	LLVMUaddSat:                      {"llvm.uadd.sat", []overload{result}, pure},
	LLVMSsubSat:                      {"llvm.ssub.sat", []overload{result}, pure},
	LLVMUsubSat:                      {"llvm.usub.sat", []overload{result}, pure},
	LLVMSshlSat:                      {"llvm.sshl.sat", []overload{result}, pure},
	LLVMUshlSat:                      {"llvm.ushl.sat", []overload{result}, pure},
	LLVMSaddWithOverflow:             {"llvm.sadd.with.overflow", []overload{arg0}, pure},
	LLVMUaddWithOverflow:             {"llvm.uadd.with.overflow", []overload{arg0}, pure},
	LLVMSsubWithOverflow:             {"llvm.ssub.with.overflow", []overload{arg0}, pure},
	LLVMUsubWithOverflow:             {"llvm.usub.with.overflow", []overload{arg0}, pure},
	LLVMSmulWithOverflow:             {"llvm.smul.with.overflow", []overload{arg0}, pure},
	LLVMUmulWithOverflow:             {"llvm.umul.with.overflow", []overload{arg0}, pure},
	LLVMFabs:                         {"llvm.fabs", []overload{result}, pure},
	LLVMCopysign:                     {"llvm.copysign", []overload{result}, pure},
	LLVMSqrt:                         {"llvm.sqrt", []overload{result}, pure},
	LLVMFma:                          {"llvm.fma", []overload{result}, pure},
	LLVMFmuladd:                      {"llvm.fmuladd", []overload{result}, pure},
	LLVMFloor:                        {"llvm.floor", []overload{result}, pure},
	LLVMCeil:                         {"llvm.ceil", []overload{result}, pure},
	LLVMTrunc:                        {"llvm.trunc", []overload{result}, pure},
	LLVMRint:                         {"llvm.rint", []overload{result}, pure},
	LLVMNearbyint:                    {"llvm.nearbyint", []overload{result}, pure},
	LLVMRound:                        {"llvm.round", []overload{result}, pure},
	LLVMRoundeven:                    {"llvm.roundeven", []overload{result}, pure},
	LLVMLround:                       {"llvm.lround", []overload{result, arg0}, pure},
	LLVMLlround:                      {"llvm.llround", []overload{result, arg0}, pure},
	LLVMLrint:                        {"llvm.lrint", []overload{result, arg0}, pure},
	LLVMLlrint:                       {"llvm.llrint", []overload{result, arg0}, pure},
	LLVMMinnum:                       {"llvm.minnum", []overload{result}, pure},
	LLVMMaxnum:                       {"llvm.maxnum", []overload{result}, pure},
	LLVMMinimum:                      {"llvm.minimum", []overload{result}, pure},
	LLVMMaximum:                      {"llvm.maximum", []overload{result}, pure},
	LLVMMinimumnum:                   {"llvm.minimumnum", []overload{result}, pure},
	LLVMMaximumnum:                   {"llvm.maximumnum", []overload{result}, pure},
	LLVMCanonicalize:                 {"llvm.canonicalize", []overload{result}, pure},
	LLVMIsFpclass:                    {"llvm.is.fpclass", []overload{arg0}, pure},
	LLVMLdexp:                        {"llvm.ldexp", []overload{result, arg1}, pure},
	LLVMFrexp:                        {"llvm.frexp", []overload{resultFields}, pure},
	LLVMModf:                         {"llvm.modf", []overload{arg0}, pure},
	LLVMFptosiSat:                    {"llvm.fptosi.sat", []overload{result, arg0}, pure},
	LLVMFptouiSat:                    {"llvm.fptoui.sat", []overload{result, arg0}, pure},
	LLVMArithmeticFence:              {"llvm.arithmetic.fence", []overload{result}, pure},
	LLVMSin:                          {"llvm.sin", []overload{result}, pure},
	LLVMCos:                          {"llvm.cos", []overload{result}, pure},
	LLVMExp:                          {"llvm.exp", []overload{result}, pure},
	LLVMExp2:                         {"llvm.exp2", []overload{result}, pure},
	LLVMExp10:                        {"llvm.exp10", []overload{result}, pure},
	LLVMLog:                          {"llvm.log", []overload{result}, pure},
	LLVMLog2:                         {"llvm.log2", []overload{result}, pure},
	LLVMLog10:                        {"llvm.log10", []overload{result}, pure},
	LLVMPow:                          {"llvm.pow", []overload{result}, pure},
	LLVMPowi:                         {"llvm.powi", []overload{result, arg1}, pure},
	LLVMConvertToFp16:                {"llvm.convert.to.fp16", []overload{arg0}, pure},
	LLVMConvertFromFp16:              {"llvm.convert.from.fp16", []overload{result}, pure},
	LLVMVectorReduceAdd:              {"llvm.vector.reduce.add", []overload{arg0}, pure},
	LLVMVectorReduceMul:              {"llvm.vector.reduce.mul", []overload{arg0}, pure},
	LLVMVectorReduceAnd:              {"llvm.vector.reduce.and", []overload{arg0}, pure},
	LLVMVectorReduceOr:               {"llvm.vector.reduce.or", []overload{arg0}, pure},
	LLVMVectorReduceXor:              {"llvm.vector.reduce.xor", []overload{arg0}, pure},
	LLVMVectorReduceSmax:             {"llvm.vector.reduce.smax", []overload{arg0}, pure},
	LLVMVectorReduceSmin:             {"llvm.vector.reduce.smin", []overload{arg0}, pure},
	LLVMVectorReduceUmax:             {"llvm.vector.reduce.umax", []overload{arg0}, pure},
	LLVMVectorReduceUmin:             {"llvm.vector.reduce.umin", []overload{arg0}, pure},
	LLVMVectorReduceFadd:             {"llvm.vector.reduce.fadd", []overload{arg1}, pure},
	LLVMVectorReduceFmul:             {"llvm.vector.reduce.fmul", []overload{arg1}, pure},
	LLVMVectorReduceFmax:             {"llvm.vector.reduce.fmax", []overload{arg0}, pure},
	LLVMVectorReduceFmin:             {"llvm.vector.reduce.fmin", []overload{arg0}, pure},
	LLVMVectorReduceFmaximum:         {"llvm.vector.reduce.fmaximum", []overload{arg0}, pure},
	LLVMVectorReduceFminimum:         {"llvm.vector.reduce.fminimum", []overload{arg0}, pure},
	LLVMMemcpy:                       {"llvm.memcpy", []overload{arg0, arg1, arg2}, touchesArgs},
	LLVMMemcpyInline:                 {"llvm.memcpy.inline", []overload{arg0, arg1, arg2}, touchesArgs},
	LLVMMemmove:                      {"llvm.memmove", []overload{arg0, arg1, arg2}, touchesArgs},
	LLVMMemset:                       {"llvm.memset", []overload{arg0, arg2}, touchesArgs},
	LLVMMemsetInline:                 {"llvm.memset.inline", []overload{arg0, arg2}, touchesArgs},
	LLVMPtrmask:                      {"llvm.ptrmask", []overload{result, arg1}, pure},
	LLVMStacksave:                    {"llvm.stacksave", []overload{result}, touchesAll},
	LLVMStackrestore:                 {"llvm.stackrestore", []overload{arg0}, touchesAll},
	LLVMReturnaddress:                {"llvm.returnaddress", nil, pure},
	LLVMFrameaddress:                 {"llvm.frameaddress", []overload{result}, pure},
	LLVMVaStart:                      {"llvm.va_start", []overload{arg0}, touchesArgs},
	LLVMVaEnd:                        {"llvm.va_end", []overload{arg0}, touchesArgs},
	LLVMVaCopy:                       {"llvm.va_copy", []overload{arg0}, touchesArgs},
	LLVMLifetimeStart:                {"llvm.lifetime.start", []overload{arg0}, touchesArgs | hint},
	LLVMLifetimeEnd:                  {"llvm.lifetime.end", []overload{arg0}, touchesArgs | hint},
	LLVMInvariantStart:               {"llvm.invariant.start", []overload{arg1}, touchesArgs | hint},
	LLVMInvariantEnd:                 {"llvm.invariant.end", []overload{arg2}, touchesArgs | hint},
	LLVMAssume:                       {"llvm.assume", nil, touchesHidden | hint},
	LLVMExperimentalNoaliasScopeDecl: {"llvm.experimental.noalias.scope.decl", nil, touchesHidden | hint},
	LLVMSideeffect:                   {"llvm.sideeffect", nil, touchesHidden | hint},
	LLVMDonothing:                    {"llvm.donothing", nil, pure | hint},
	LLVMPrefetch:                     {"llvm.prefetch", []overload{arg0}, touchesHidden | hint},
	LLVMLaunderInvariantGroup:        {"llvm.launder.invariant.group", []overload{result}, pure},
	LLVMStripInvariantGroup:          {"llvm.strip.invariant.group", []overload{result}, pure},
	LLVMExpect:                       {"llvm.expect", []overload{result}, pure},
	LLVMExpectWithProbability:        {"llvm.expect.with.probability", []overload{result}, pure},
	LLVMIsConstant:                   {"llvm.is.constant", []overload{arg0}, pure},
	LLVMObjectsize:                   {"llvm.objectsize", []overload{result, arg0}, pure},
	LLVMTrap:                         {"llvm.trap", nil, touchesAll},
	LLVMDebugtrap:                    {"llvm.debugtrap", nil, touchesAll},
	LLVMUbsantrap:                    {"llvm.ubsantrap", nil, touchesAll},
	LLVMReadcyclecounter:             {"llvm.readcyclecounter", nil, touchesHidden},
	LLVMReadsteadycounter:            {"llvm.readsteadycounter", nil, touchesHidden},
	LLVMReadRegister:                 {"llvm.read_register", []overload{result}, touchesHidden},
	GCNWorkitemIDX:                   {"llvm.amdgcn.workitem.id.x", nil, pure | perLane},
	GCNWorkitemIDY:                   {"llvm.amdgcn.workitem.id.y", nil, pure | perLane},
	GCNWorkitemIDZ:                   {"llvm.amdgcn.workitem.id.z", nil, pure | perLane},
	GCNWorkgroupIDX:                  {"llvm.amdgcn.workgroup.id.x", nil, pure},
	GCNWorkgroupIDY:                  {"llvm.amdgcn.workgroup.id.y", nil, pure},
	GCNWorkgroupIDZ:                  {"llvm.amdgcn.workgroup.id.z", nil, pure},
	GCNDispatchPtr:                   {"llvm.amdgcn.dispatch.ptr", nil, pure},
	GCNDispatchID:                    {"llvm.amdgcn.dispatch.id", nil, pure},
	GCNQueuePtr:                      {"llvm.amdgcn.queue.ptr", nil, pure},
	GCNKernargSegmentPtr:             {"llvm.amdgcn.kernarg.segment.ptr", nil, pure},
	GCNImplicitargPtr:                {"llvm.amdgcn.implicitarg.ptr", nil, pure},
	GCNWavefrontsize:                 {"llvm.amdgcn.wavefrontsize", nil, pure},
	GCNGroupstaticsize:               {"llvm.amdgcn.groupstaticsize", nil, pure},
	GCNLdsKernelID:                   {"llvm.amdgcn.lds.kernel.id", nil, pure},
	GCNIsShared:                      {"llvm.amdgcn.is.shared", nil, pure},
	GCNIsPrivate:                     {"llvm.amdgcn.is.private", nil, pure},
	GCNAddrspacecastNonnull:          {"llvm.amdgcn.addrspacecast.nonnull", []overload{result, arg0}, pure},
	GCNMulU24:                        {"llvm.amdgcn.mul.u24", []overload{result}, pure},
	GCNMulI24:                        {"llvm.amdgcn.mul.i24", []overload{result}, pure},
	GCNMulhiU24:                      {"llvm.amdgcn.mulhi.u24", nil, pure},
	GCNMulhiI24:                      {"llvm.amdgcn.mulhi.i24", nil, pure},
	GCNUbfe:                          {"llvm.amdgcn.ubfe", []overload{result}, pure},
	GCNSbfe:                          {"llvm.amdgcn.sbfe", []overload{result}, pure},
	GCNSffbh:                         {"llvm.amdgcn.sffbh", []overload{result}, pure},
	GCNPerm:                          {"llvm.amdgcn.perm", nil, pure},
	GCNAlignbyte:                     {"llvm.amdgcn.alignbyte", nil, pure},
	GCNLerp:                          {"llvm.amdgcn.lerp", nil, pure},
	GCNSadU8:                         {"llvm.amdgcn.sad.u8", nil, pure},
	GCNSadHiU8:                       {"llvm.amdgcn.sad.hi.u8", nil, pure},
	GCNSadU16:                        {"llvm.amdgcn.sad.u16", nil, pure},
	GCNMsadU8:                        {"llvm.amdgcn.msad.u8", nil, pure},
	GCNRcp:                           {"llvm.amdgcn.rcp", []overload{result}, pure},
	GCNRsq:                           {"llvm.amdgcn.rsq", []overload{result}, pure},
	GCNRsqClamp:                      {"llvm.amdgcn.rsq.clamp", []overload{result}, pure},
	GCNSqrt:                          {"llvm.amdgcn.sqrt", []overload{result}, pure},
	GCNExp2:                          {"llvm.amdgcn.exp2", []overload{result}, pure},
	GCNLog:                           {"llvm.amdgcn.log", []overload{result}, pure},
	GCNSin:                           {"llvm.amdgcn.sin", []overload{result}, pure},
	GCNCos:                           {"llvm.amdgcn.cos", []overload{result}, pure},
	GCNFract:                         {"llvm.amdgcn.fract", []overload{result}, pure},
	GCNFrexpMant:                     {"llvm.amdgcn.frexp.mant", []overload{result}, pure},
	GCNFrexpExp:                      {"llvm.amdgcn.frexp.exp", []overload{result, arg0}, pure},
	GCNLdexp:                         {"llvm.amdgcn.ldexp", []overload{result}, pure},
	GCNClass:                         {"llvm.amdgcn.class", []overload{arg0}, pure},
	GCNFmed3:                         {"llvm.amdgcn.fmed3", []overload{result}, pure},
	GCNFmadFtz:                       {"llvm.amdgcn.fmad.ftz", []overload{result}, pure},
	GCNFmulLegacy:                    {"llvm.amdgcn.fmul.legacy", nil, pure},
	GCNFdivFast:                      {"llvm.amdgcn.fdiv.fast", nil, pure},
	GCNDivScale:                      {"llvm.amdgcn.div.scale", []overload{arg0}, pure},
	GCNDivFmas:                       {"llvm.amdgcn.div.fmas", []overload{result}, pure},
	GCNDivFixup:                      {"llvm.amdgcn.div.fixup", []overload{result}, pure},
	GCNTrigPreop:                     {"llvm.amdgcn.trig.preop", []overload{result}, pure},
	GCNCvtPkrtz:                      {"llvm.amdgcn.cvt.pkrtz", nil, pure},
	GCNCvtPkU8F32:                    {"llvm.amdgcn.cvt.pk.u8.f32", nil, pure},
	GCNCubeid:                        {"llvm.amdgcn.cubeid", nil, pure},
	GCNCubema:                        {"llvm.amdgcn.cubema", nil, pure},
	GCNCubesc:                        {"llvm.amdgcn.cubesc", nil, pure},
	GCNCubetc:                        {"llvm.amdgcn.cubetc", nil, pure},
	GCNMbcntLo:                       {"llvm.amdgcn.mbcnt.lo", nil, pure | perLane},
	GCNMbcntHi:                       {"llvm.amdgcn.mbcnt.hi", nil, pure | perLane},
	GCNBallot:                        {"llvm.amdgcn.ballot", []overload{result}, pure | convergent | perWave},
	GCNInverseBallot:                 {"llvm.amdgcn.inverse.ballot", []overload{arg0}, pure | convergent | perLane},
	GCNIcmp:                          {"llvm.amdgcn.icmp", []overload{result, arg0}, pure | convergent | perWave},
	GCNFcmp:                          {"llvm.amdgcn.fcmp", []overload{result, arg0}, pure | convergent | perWave},
	GCNReadfirstlane:                 {"llvm.amdgcn.readfirstlane", []overload{result}, pure | convergent | perWave},
	GCNReadlane:                      {"llvm.amdgcn.readlane", []overload{result}, pure | convergent | perWave},
	GCNWritelane:                     {"llvm.amdgcn.writelane", []overload{result}, pure | convergent | perLane},
	GCNDsBpermute:                    {"llvm.amdgcn.ds.bpermute", nil, pure | convergent | perLane},
	GCNDsPermute:                     {"llvm.amdgcn.ds.permute", nil, pure | convergent | perLane},
	GCNDsSwizzle:                     {"llvm.amdgcn.ds.swizzle", nil, pure | convergent | perLane},
	GCNUpdateDpp:                     {"llvm.amdgcn.update.dpp", []overload{result}, pure | convergent | perLane},
	GCNMovDpp:                        {"llvm.amdgcn.mov.dpp", []overload{result}, pure | convergent | perLane},
	GCNSetInactive:                   {"llvm.amdgcn.set.inactive", []overload{result}, pure | convergent | perLane},
	GCNStrictWwm:                     {"llvm.amdgcn.strict.wwm", []overload{result}, pure | convergent},
	GCNWaveReduceAdd:                 {"llvm.amdgcn.wave.reduce.add", []overload{result}, pure | convergent | perWave},
	GCNWaveReduceMin:                 {"llvm.amdgcn.wave.reduce.min", []overload{result}, pure | convergent | perWave},
	GCNWaveReduceMax:                 {"llvm.amdgcn.wave.reduce.max", []overload{result}, pure | convergent | perWave},
	GCNWaveReduceUmin:                {"llvm.amdgcn.wave.reduce.umin", []overload{result}, pure | convergent | perWave},
	GCNWaveReduceUmax:                {"llvm.amdgcn.wave.reduce.umax", []overload{result}, pure | convergent | perWave},
	GCNWaveReduceAnd:                 {"llvm.amdgcn.wave.reduce.and", []overload{result}, pure | convergent | perWave},
	GCNWaveReduceOr:                  {"llvm.amdgcn.wave.reduce.or", []overload{result}, pure | convergent | perWave},
	GCNWaveReduceXor:                 {"llvm.amdgcn.wave.reduce.xor", []overload{result}, pure | convergent | perWave},
	GCNIf:                            {"llvm.amdgcn.if", []overload{arg0}, touchesAll | convergent},
	GCNElse:                          {"llvm.amdgcn.else", []overload{arg0, arg0}, touchesAll | convergent},
	GCNIfBreak:                       {"llvm.amdgcn.if.break", []overload{result}, pure | convergent | perWave},
	GCNLoop:                          {"llvm.amdgcn.loop", []overload{arg0}, touchesAll | convergent},
	GCNEndCf:                         {"llvm.amdgcn.end.cf", []overload{arg0}, touchesAll | convergent},
	GCNUnreachable:                   {"llvm.amdgcn.unreachable", nil, touchesAll | convergent},
	GCNSBarrier:                      {"llvm.amdgcn.s.barrier", nil, touchesAll | convergent},
	GCNWaveBarrier:                   {"llvm.amdgcn.wave.barrier", nil, touchesAll | convergent},
	GCNSchedBarrier:                  {"llvm.amdgcn.sched.barrier", nil, touchesHidden | convergent | hint},
	GCNSchedGroupBarrier:             {"llvm.amdgcn.sched.group.barrier", nil, touchesHidden | convergent | hint},
	GCNSWaitcnt:                      {"llvm.amdgcn.s.waitcnt", nil, touchesAll},
	GCNSSleep:                        {"llvm.amdgcn.s.sleep", nil, touchesHidden},
	GCNSNop:                          {"llvm.amdgcn.s.nop", nil, touchesHidden},
	GCNSSetprio:                      {"llvm.amdgcn.s.setprio", nil, touchesHidden},
	GCNSSendmsg:                      {"llvm.amdgcn.s.sendmsg", nil, touchesAll},
	GCNSSendmsghalt:                  {"llvm.amdgcn.s.sendmsghalt", nil, touchesAll},
	GCNSGetreg:                       {"llvm.amdgcn.s.getreg", nil, touchesHidden | perWave},
	GCNSSetreg:                       {"llvm.amdgcn.s.setreg", nil, touchesAll},
	GCNSGetpc:                        {"llvm.amdgcn.s.getpc", nil, pure | perWave},
	GCNSMemtime:                      {"llvm.amdgcn.s.memtime", nil, touchesHidden | perWave},
	GCNSMemrealtime:                  {"llvm.amdgcn.s.memrealtime", nil, touchesHidden | perWave},
	GCNSDcacheInv:                    {"llvm.amdgcn.s.dcache.inv", nil, touchesAll},
	GCNBufferWbinvl1:                 {"llvm.amdgcn.buffer.wbinvl1", nil, touchesAll},
	GCNBufferWbinvl1Vol:              {"llvm.amdgcn.buffer.wbinvl1.vol", nil, touchesAll},
	GCNEndpgm:                        {"llvm.amdgcn.endpgm", nil, touchesAll},
	R600ReadTidigX:                   {"llvm.r600.read.tidig.x", nil, pure | perLane},
	R600ReadTidigY:                   {"llvm.r600.read.tidig.y", nil, pure | perLane},
	R600ReadTidigZ:                   {"llvm.r600.read.tidig.z", nil, pure | perLane},
	R600ReadTgidX:                    {"llvm.r600.read.tgid.x", nil, pure},
	R600ReadTgidY:                    {"llvm.r600.read.tgid.y", nil, pure},
	R600ReadTgidZ:                    {"llvm.r600.read.tgid.z", nil, pure},
	R600ReadNgroupsX:                 {"llvm.r600.read.ngroups.x", nil, pure},
	R600ReadNgroupsY:                 {"llvm.r600.read.ngroups.y", nil, pure},
	R600ReadNgroupsZ:                 {"llvm.r600.read.ngroups.z", nil, pure},
	R600ReadGlobalSizeX:              {"llvm.r600.read.global.size.x", nil, pure},
	R600ReadGlobalSizeY:              {"llvm.r600.read.global.size.y", nil, pure},
	R600ReadGlobalSizeZ:              {"llvm.r600.read.global.size.z", nil, pure},
	R600ReadLocalSizeX:               {"llvm.r600.read.local.size.x", nil, pure},
	R600ReadLocalSizeY:               {"llvm.r600.read.local.size.y", nil, pure},
	R600ReadLocalSizeZ:               {"llvm.r600.read.local.size.z", nil, pure},
	R600ImplicitargPtr:               {"llvm.r600.implicitarg.ptr", nil, pure},
	R600GroupBarrier:                 {"llvm.r600.group.barrier", nil, touchesAll | convergent},
	R600RecipsqrtIeee:                {"llvm.r600.recipsqrt.ieee", []overload{result}, pure},
}
