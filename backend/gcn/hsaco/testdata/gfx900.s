	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.p2align	2                               ; -- Begin function _ZN4demo4stepEi
	.type	_ZN4demo4stepEi,@function
_ZN4demo4stepEi:                        ; @_ZN4demo4stepEi
.Lfunc_begin0:
	.file	0 "." "kernels.hip" md5 0xe26c0a87e41921a1930775c7d0ecfed7
	.loc	0 8 0                           ; kernels.hip:8:0
	.cfi_sections .debug_frame
	.cfi_startproc
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
.Ltmp0:
	.loc	0 8 63 prologue_end             ; kernels.hip:8:63
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, _ZN4demo6chosenE@rel32@lo+4
	s_addc_u32 s5, s5, _ZN4demo6chosenE@rel32@hi+12
	v_mov_b32_e32 v1, s4
	v_mov_b32_e32 v2, s5
	flat_load_dwordx2 v[1:2], v[1:2] glc
	s_waitcnt vmcnt(0)
	.loc	0 8 72 is_stmt 0                ; kernels.hip:8:72
	v_and_b32_e32 v0, 3, v0
	.loc	0 8 63                          ; kernels.hip:8:63
	v_lshlrev_b32_e32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	v_add_co_u32_e32 v0, vcc, v1, v0
	v_addc_co_u32_e32 v1, vcc, 0, v2, vcc
	flat_load_dword v0, v[0:1]
	.loc	0 8 56                          ; kernels.hip:8:56
	s_waitcnt vmcnt(0) lgkmcnt(0)
	s_setpc_b64 s[30:31]
.Ltmp1:
.Lfunc_end0:
	.size	_ZN4demo4stepEi, .Lfunc_end0-_ZN4demo4stepEi
	.cfi_endproc
                                        ; -- End function
	.set .L_ZN4demo4stepEi.num_vgpr, 3
	.set .L_ZN4demo4stepEi.num_agpr, 0
	.set .L_ZN4demo4stepEi.numbered_sgpr, 32
	.set .L_ZN4demo4stepEi.num_named_barrier, 0
	.set .L_ZN4demo4stepEi.private_seg_size, 0
	.set .L_ZN4demo4stepEi.uses_vcc, 1
	.set .L_ZN4demo4stepEi.uses_flat_scratch, 0
	.set .L_ZN4demo4stepEi.has_dyn_sized_stack, 0
	.set .L_ZN4demo4stepEi.has_recursion, 0
	.set .L_ZN4demo4stepEi.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 80
; TotalNumSgprs: 36
; NumVgprs: 3
; ScratchSize: 0
; MemoryBound: 0
	.section	.text._ZN4demo4fillIiEEvPT_,"axG",@progbits,_ZN4demo4fillIiEEvPT_,comdat
	.protected	_ZN4demo4fillIiEEvPT_   ; -- Begin function _ZN4demo4fillIiEEvPT_
	.globl	_ZN4demo4fillIiEEvPT_
	.p2align	8
	.type	_ZN4demo4fillIiEEvPT_,@function
_ZN4demo4fillIiEEvPT_:                  ; @_ZN4demo4fillIiEEvPT_
.Lfunc_begin1:
	.loc	0 10 0 is_stmt 1                ; kernels.hip:10:0
	.cfi_startproc
; %bb.0:
	s_add_u32 s0, s0, s7
.Ltmp2:
	.loc	0 11 12 prologue_end            ; kernels.hip:11:12
	s_load_dwordx2 s[6:7], s[4:5], 0x0
	s_addc_u32 s1, s1, 0
	.loc	0 12 15                         ; kernels.hip:12:15
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, _ZN4demo4stepEi@rel32@lo+4
	s_addc_u32 s5, s5, _ZN4demo4stepEi@rel32@hi+12
	s_mov_b32 s32, 0
	v_mov_b32_e32 v3, v0
	s_swappc_b64 s[30:31], s[4:5]
.Ltmp3:
	.loc	0 12 3 is_stmt 0                ; kernels.hip:12:3
	v_lshlrev_b32_e32 v1, 2, v3
	.loc	0 12 11                         ; kernels.hip:12:11
	global_store_dword v1, v0, s[6:7]
	.loc	0 13 1 is_stmt 1                ; kernels.hip:13:1
	s_endpgm
.Ltmp4:
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel _ZN4demo4fillIiEEvPT_
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 8
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 33
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.section	.text._ZN4demo4fillIiEEvPT_,"axG",@progbits,_ZN4demo4fillIiEEvPT_,comdat
.Lfunc_end1:
	.size	_ZN4demo4fillIiEEvPT_, .Lfunc_end1-_ZN4demo4fillIiEEvPT_
	.cfi_endproc
                                        ; -- End function
	.set _ZN4demo4fillIiEEvPT_.num_vgpr, max(4, .L_ZN4demo4stepEi.num_vgpr)
	.set _ZN4demo4fillIiEEvPT_.num_agpr, max(0, .L_ZN4demo4stepEi.num_agpr)
	.set _ZN4demo4fillIiEEvPT_.numbered_sgpr, max(33, .L_ZN4demo4stepEi.numbered_sgpr)
	.set _ZN4demo4fillIiEEvPT_.num_named_barrier, max(0, .L_ZN4demo4stepEi.num_named_barrier)
	.set _ZN4demo4fillIiEEvPT_.private_seg_size, 0+max(.L_ZN4demo4stepEi.private_seg_size)
	.set _ZN4demo4fillIiEEvPT_.uses_vcc, or(1, .L_ZN4demo4stepEi.uses_vcc)
	.set _ZN4demo4fillIiEEvPT_.uses_flat_scratch, or(0, .L_ZN4demo4stepEi.uses_flat_scratch)
	.set _ZN4demo4fillIiEEvPT_.has_dyn_sized_stack, or(0, .L_ZN4demo4stepEi.has_dyn_sized_stack)
	.set _ZN4demo4fillIiEEvPT_.has_recursion, or(0, .L_ZN4demo4stepEi.has_recursion)
	.set _ZN4demo4fillIiEEvPT_.has_indirect_call, or(0, .L_ZN4demo4stepEi.has_indirect_call)
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 64
; TotalNumSgprs: 37
; NumVgprs: 4
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 4
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 37
; NumVGPRsForWavesPerEU: 4
; Occupancy: 10
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.text._ZN4demo4fillIfEEvPT_,"axG",@progbits,_ZN4demo4fillIfEEvPT_,comdat
	.protected	_ZN4demo4fillIfEEvPT_   ; -- Begin function _ZN4demo4fillIfEEvPT_
	.globl	_ZN4demo4fillIfEEvPT_
	.p2align	8
	.type	_ZN4demo4fillIfEEvPT_,@function
_ZN4demo4fillIfEEvPT_:                  ; @_ZN4demo4fillIfEEvPT_
.Lfunc_begin2:
	.loc	0 10 0                          ; kernels.hip:10:0
	.cfi_startproc
; %bb.0:
	s_add_u32 s0, s0, s7
.Ltmp5:
	.loc	0 11 12 prologue_end            ; kernels.hip:11:12
	s_load_dwordx2 s[6:7], s[4:5], 0x0
	s_addc_u32 s1, s1, 0
	.loc	0 12 15                         ; kernels.hip:12:15
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, _ZN4demo4stepEi@rel32@lo+4
	s_addc_u32 s5, s5, _ZN4demo4stepEi@rel32@hi+12
	s_mov_b32 s32, 0
	v_mov_b32_e32 v3, v0
	s_swappc_b64 s[30:31], s[4:5]
.Ltmp6:
	v_cvt_f32_i32_e32 v0, v0
	.loc	0 12 3 is_stmt 0                ; kernels.hip:12:3
	v_lshlrev_b32_e32 v1, 2, v3
	.loc	0 12 11                         ; kernels.hip:12:11
	global_store_dword v1, v0, s[6:7]
	.loc	0 13 1 is_stmt 1                ; kernels.hip:13:1
	s_endpgm
.Ltmp7:
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel _ZN4demo4fillIfEEvPT_
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 8
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 33
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.section	.text._ZN4demo4fillIfEEvPT_,"axG",@progbits,_ZN4demo4fillIfEEvPT_,comdat
.Lfunc_end2:
	.size	_ZN4demo4fillIfEEvPT_, .Lfunc_end2-_ZN4demo4fillIfEEvPT_
	.cfi_endproc
                                        ; -- End function
	.set _ZN4demo4fillIfEEvPT_.num_vgpr, max(4, .L_ZN4demo4stepEi.num_vgpr)
	.set _ZN4demo4fillIfEEvPT_.num_agpr, max(0, .L_ZN4demo4stepEi.num_agpr)
	.set _ZN4demo4fillIfEEvPT_.numbered_sgpr, max(33, .L_ZN4demo4stepEi.numbered_sgpr)
	.set _ZN4demo4fillIfEEvPT_.num_named_barrier, max(0, .L_ZN4demo4stepEi.num_named_barrier)
	.set _ZN4demo4fillIfEEvPT_.private_seg_size, 0+max(.L_ZN4demo4stepEi.private_seg_size)
	.set _ZN4demo4fillIfEEvPT_.uses_vcc, or(1, .L_ZN4demo4stepEi.uses_vcc)
	.set _ZN4demo4fillIfEEvPT_.uses_flat_scratch, or(0, .L_ZN4demo4stepEi.uses_flat_scratch)
	.set _ZN4demo4fillIfEEvPT_.has_dyn_sized_stack, or(0, .L_ZN4demo4stepEi.has_dyn_sized_stack)
	.set _ZN4demo4fillIfEEvPT_.has_recursion, or(0, .L_ZN4demo4stepEi.has_recursion)
	.set _ZN4demo4fillIfEEvPT_.has_indirect_call, or(0, .L_ZN4demo4stepEi.has_indirect_call)
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 68
; TotalNumSgprs: 37
; NumVgprs: 4
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 4
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 37
; NumVGPRsForWavesPerEU: 4
; Occupancy: 10
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.text
	.protected	_ZN4demo7collatzEPi     ; -- Begin function _ZN4demo7collatzEPi
	.globl	_ZN4demo7collatzEPi
	.p2align	8
	.type	_ZN4demo7collatzEPi,@function
_ZN4demo7collatzEPi:                    ; @_ZN4demo7collatzEPi
.Lfunc_begin3:
	.loc	0 17 0                          ; kernels.hip:17:0
	.cfi_startproc
; %bb.0:
	v_mov_b32_e32 v2, 0
.Ltmp8:
	.loc	0 19 26 prologue_end            ; kernels.hip:19:26
	v_cmp_ne_u32_e32 vcc, 0, v0
	.loc	0 19 3 is_stmt 0                ; kernels.hip:19:3
	s_and_saveexec_b64 s[0:1], vcc
	s_cbranch_execz .LBB3_8
; %bb.1:
	.loc	0 19 19                         ; kernels.hip:19:19
	v_add_u32_e32 v1, 1, v0
	s_mov_b32 s8, 0
	s_mov_b64 s[2:3], 0
	s_branch .LBB3_3
.LBB3_2:                                ;   in Loop: Header=BB3_3 Depth=1
	.loc	0 0 19                          ; kernels.hip:0:19
	s_or_b64 exec, exec, s[6:7]
	.loc	0 19 37 is_stmt 1               ; kernels.hip:19:37
	s_add_i32 s8, s8, 1
	.loc	0 19 26 is_stmt 0               ; kernels.hip:19:26
	v_cmp_eq_u32_e32 vcc, 1, v1
	.loc	0 19 3                          ; kernels.hip:19:3
	s_or_b64 s[2:3], vcc, s[2:3]
	.loc	0 19 37                         ; kernels.hip:19:37
	v_mov_b32_e32 v2, s8
	.loc	0 19 3                          ; kernels.hip:19:3
	s_andn2_b64 exec, exec, s[2:3]
	s_cbranch_execz .LBB3_7
.LBB3_3:                                ; =>This Inner Loop Header: Depth=1
	.loc	0 20 9 is_stmt 1                ; kernels.hip:20:9
	v_and_b32_e32 v2, 1, v1
	v_cmp_eq_u32_e32 vcc, 1, v2
	s_and_saveexec_b64 s[6:7], vcc
	s_xor_b64 s[6:7], exec, s[6:7]
; %bb.4:                                ;   in Loop: Header=BB3_3 Depth=1
	.loc	0 20 23 is_stmt 0               ; kernels.hip:20:23
	v_mad_u64_u32 v[1:2], s[10:11], v1, 3, 1
; %bb.5:                                ;   in Loop: Header=BB3_3 Depth=1
	.loc	0 0 23                          ; kernels.hip:0:23
	s_andn2_saveexec_b64 s[6:7], s[6:7]
	s_cbranch_execz .LBB3_2
; %bb.6:                                ;   in Loop: Header=BB3_3 Depth=1
	.loc	0 20 31 is_stmt 1               ; kernels.hip:20:31
	v_ashrrev_i32_e32 v1, 1, v1
	s_branch .LBB3_2
.LBB3_7:
	.loc	0 0 31 is_stmt 0                ; kernels.hip:0:31
	s_or_b64 exec, exec, s[2:3]
.LBB3_8:
	s_or_b64 exec, exec, s[0:1]
	.loc	0 18 12 is_stmt 1               ; kernels.hip:18:12
	s_load_dwordx2 s[0:1], s[4:5], 0x0
	.loc	0 21 3                          ; kernels.hip:21:3
	v_lshlrev_b32_e32 v0, 2, v0
	.loc	0 21 11 is_stmt 0               ; kernels.hip:21:11
	s_waitcnt lgkmcnt(0)
	global_store_dword v0, v2, s[0:1]
	.loc	0 22 1 is_stmt 1                ; kernels.hip:22:1
	s_endpgm
.Ltmp9:
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel _ZN4demo7collatzEPi
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 8
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 3
		.amdhsa_next_free_sgpr 12
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end3:
	.size	_ZN4demo7collatzEPi, .Lfunc_end3-_ZN4demo7collatzEPi
	.cfi_endproc
                                        ; -- End function
	.set _ZN4demo7collatzEPi.num_vgpr, 3
	.set _ZN4demo7collatzEPi.num_agpr, 0
	.set _ZN4demo7collatzEPi.numbered_sgpr, 12
	.set _ZN4demo7collatzEPi.num_named_barrier, 0
	.set _ZN4demo7collatzEPi.private_seg_size, 0
	.set _ZN4demo7collatzEPi.uses_vcc, 1
	.set _ZN4demo7collatzEPi.uses_flat_scratch, 0
	.set _ZN4demo7collatzEPi.has_dyn_sized_stack, 0
	.set _ZN4demo7collatzEPi.has_recursion, 0
	.set _ZN4demo7collatzEPi.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 136
; TotalNumSgprs: 16
; NumVgprs: 3
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 16
; NumVGPRsForWavesPerEU: 3
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 3
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 32
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.protected	_ZN4demo5stepsE         ; @_ZN4demo5stepsE
	.type	_ZN4demo5stepsE,@object
	.data
	.globl	_ZN4demo5stepsE
	.p2align	4, 0x0
_ZN4demo5stepsE:
	.long	3                               ; 0x3
	.long	5                               ; 0x5
	.long	7                               ; 0x7
	.long	11                              ; 0xb
	.size	_ZN4demo5stepsE, 16

	.protected	_ZN4demo6chosenE        ; @_ZN4demo6chosenE
	.type	_ZN4demo6chosenE,@object
	.globl	_ZN4demo6chosenE
	.p2align	3, 0x0
_ZN4demo6chosenE:
	.quad	_ZN4demo5stepsE
	.size	_ZN4demo6chosenE, 8

	.type	__hip_cuid_fac8ba7f2ace01fe,@object ; @__hip_cuid_fac8ba7f2ace01fe
	.section	.bss,"aw",@nobits
	.globl	__hip_cuid_fac8ba7f2ace01fe
__hip_cuid_fac8ba7f2ace01fe:
	.byte	0                               ; 0x0
	.size	__hip_cuid_fac8ba7f2ace01fe, 1

	.section	.debug_abbrev,"",@progbits
	.byte	1                               ; Abbreviation Code
	.byte	17                              ; DW_TAG_compile_unit
	.byte	0                               ; DW_CHILDREN_no
	.byte	37                              ; DW_AT_producer
	.byte	37                              ; DW_FORM_strx1
	.byte	19                              ; DW_AT_language
	.byte	5                               ; DW_FORM_data2
	.byte	3                               ; DW_AT_name
	.byte	37                              ; DW_FORM_strx1
	.byte	114                             ; DW_AT_str_offsets_base
	.byte	23                              ; DW_FORM_sec_offset
	.byte	16                              ; DW_AT_stmt_list
	.byte	23                              ; DW_FORM_sec_offset
	.byte	27                              ; DW_AT_comp_dir
	.byte	37                              ; DW_FORM_strx1
	.byte	17                              ; DW_AT_low_pc
	.byte	1                               ; DW_FORM_addr
	.byte	85                              ; DW_AT_ranges
	.byte	35                              ; DW_FORM_rnglistx
	.byte	115                             ; DW_AT_addr_base
	.byte	23                              ; DW_FORM_sec_offset
	.byte	116                             ; DW_AT_rnglists_base
	.byte	23                              ; DW_FORM_sec_offset
	.byte	0                               ; EOM(1)
	.byte	0                               ; EOM(2)
	.byte	0                               ; EOM(3)
	.section	.debug_info,"",@progbits
.Lcu_begin0:
	.long	.Ldebug_info_end0-.Ldebug_info_start0 ; Length of Unit
.Ldebug_info_start0:
	.short	5                               ; DWARF version number
	.byte	1                               ; DWARF Unit Type
	.byte	8                               ; Address Size (in bytes)
	.long	.debug_abbrev                   ; Offset Into Abbrev. Section
	.byte	1                               ; Abbrev [1] 0xc:0x1f DW_TAG_compile_unit
	.byte	0                               ; DW_AT_producer
	.short	33                              ; DW_AT_language
	.byte	1                               ; DW_AT_name
	.long	.Lstr_offsets_base0             ; DW_AT_str_offsets_base
	.long	.Lline_table_start0             ; DW_AT_stmt_list
	.byte	2                               ; DW_AT_comp_dir
	.quad	0                               ; DW_AT_low_pc
	.byte	0                               ; DW_AT_ranges
	.long	.Laddr_table_base0              ; DW_AT_addr_base
	.long	.Lrnglists_table_base0          ; DW_AT_rnglists_base
.Ldebug_info_end0:
	.section	.debug_rnglists,"",@progbits
	.long	.Ldebug_list_header_end0-.Ldebug_list_header_start0 ; Length
.Ldebug_list_header_start0:
	.short	5                               ; Version
	.byte	8                               ; Address size
	.byte	0                               ; Segment selector size
	.long	1                               ; Offset entry count
.Lrnglists_table_base0:
	.long	.Ldebug_ranges0-.Lrnglists_table_base0
.Ldebug_ranges0:
	.byte	1                               ; DW_RLE_base_addressx
	.byte	0                               ;   base address index
	.byte	4                               ; DW_RLE_offset_pair
	.uleb128 .Lfunc_begin0-.Lfunc_begin0    ;   starting offset
	.uleb128 .Lfunc_end0-.Lfunc_begin0      ;   ending offset
	.byte	4                               ; DW_RLE_offset_pair
	.uleb128 .Lfunc_begin3-.Lfunc_begin0    ;   starting offset
	.uleb128 .Lfunc_end3-.Lfunc_begin0      ;   ending offset
	.byte	3                               ; DW_RLE_startx_length
	.byte	1                               ;   start index
	.uleb128 .Lfunc_end1-.Lfunc_begin1      ;   length
	.byte	3                               ; DW_RLE_startx_length
	.byte	2                               ;   start index
	.uleb128 .Lfunc_end2-.Lfunc_begin2      ;   length
	.byte	0                               ; DW_RLE_end_of_list
.Ldebug_list_header_end0:
	.section	.debug_str_offsets,"",@progbits
	.long	16                              ; Length of String Offsets Set
	.short	5
	.short	0
.Lstr_offsets_base0:
	.section	.debug_str,"MS",@progbits,1
.Linfo_string0:
	.byte	0                               ; string offset=0
.Linfo_string1:
	.asciz	"kernels.hip"                   ; string offset=1
.Linfo_string2:
	.asciz	"."                             ; string offset=13
	.section	.debug_str_offsets,"",@progbits
	.long	.Linfo_string0
	.long	.Linfo_string1
	.long	.Linfo_string2
	.section	.debug_addr,"",@progbits
	.long	.Ldebug_addr_end0-.Ldebug_addr_start0 ; Length of contribution
.Ldebug_addr_start0:
	.short	5                               ; DWARF version number
	.byte	8                               ; Address size
	.byte	0                               ; Segment selector size
.Laddr_table_base0:
	.quad	.Lfunc_begin0
	.quad	.Lfunc_begin1
	.quad	.Lfunc_begin2
.Ldebug_addr_end0:
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym _ZN4demo5stepsE
	.addrsig_sym _ZN4demo6chosenE
	.addrsig_sym __hip_cuid_fac8ba7f2ace01fe
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .name:           _ZN4demo4fillIiEEvPT_
    .private_segment_fixed_size: 0
    .sgpr_count:     37
    .sgpr_spill_count: 0
    .symbol:         _ZN4demo4fillIiEEvPT_.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     4
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .name:           _ZN4demo4fillIfEEvPT_
    .private_segment_fixed_size: 0
    .sgpr_count:     37
    .sgpr_spill_count: 0
    .symbol:         _ZN4demo4fillIfEEvPT_.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     4
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .name:           _ZN4demo7collatzEPi
    .private_segment_fixed_size: 0
    .sgpr_count:     16
    .sgpr_spill_count: 0
    .symbol:         _ZN4demo7collatzEPi.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     3
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx900
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
