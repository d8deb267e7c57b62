	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.file 1 "testdata" "column.c"
	.type copy,@function
copy:
	.loc 1 6 0
	s_load_dwordx2 s[0:1], s[0:1], 0
	v_lshlrev_b32 v1, 7, v0
	v_cvt_f32_u32 v2, v0
	ds_write_b32 v1, v2
	.loc 1 2 0 ; column.c:2 @[ column.c:7 ]
	ds_read_b32 v1, v1
	.loc 1 7 0
	v_lshlrev_b32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	v_add_f32 v1, v1, v1
	global_store_dword v0, v1, s[0:1]
	s_endpgm
	.rodata
	.amdhsa_kernel copy
	.amdhsa_group_segment_fixed_size 8192
	.amdhsa_user_sgpr_kernarg_segment_ptr 1
	.amdhsa_kernarg_size 8
	.amdhsa_next_free_vgpr 3
	.amdhsa_next_free_sgpr 8
	.end_amdhsa_kernel
	.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: copy, .symbol: copy.kd, .kernarg_segment_size: 8, .vgpr_count: 3, .sgpr_count: 8, .args: [{.offset: 0, .size: 8, .value_kind: global_buffer}]}
	.end_amdgpu_metadata
