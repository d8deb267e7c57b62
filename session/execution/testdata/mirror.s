	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
; In each round, a work-item adds the number of the one opposite it in its group to
; its own. The even ones then double theirs. The buffer gets the result.
	.type mirror,@function
mirror:
	s_load_dwordx2 s[4:5], s[0:1], 0x0
	s_load_dword s6, s[0:1], 0x8
	v_lshl_add_u32 v1, s2, 7, v0
	v_lshlrev_b32 v1, 2, v1
	v_lshlrev_b32 v2, 2, v0
	v_sub_u32 v3, 508, v2
	s_waitcnt lgkmcnt(0)
	global_load_dword v4, v1, s[4:5]
	s_waitcnt vmcnt(0)
	v_add_u32 v4, v4, v0
round:
	ds_write_b32 v2, v4
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b32 v5, v3
	s_waitcnt lgkmcnt(0)
	s_barrier
	v_add_u32 v4, v4, v5
	s_call_b64 s[30:31], twice
	global_store_dword v1, v4, s[4:5]
	s_sub_u32 s6, s6, 1
	s_cmp_lg_u32 s6, 0
	s_cbranch_scc1 round
	s_endpgm

	.type twice,@function
twice:
	v_and_b32 v5, 1, v0
	v_cmp_eq_u32 vcc, 0, v5
	s_and_saveexec_b64 s[8:9], vcc
	v_lshlrev_b32 v4, 1, v4
	s_mov_b64 exec, s[8:9]
	s_setpc_b64 s[30:31]

	.rodata
	.amdhsa_kernel mirror
	  .amdhsa_user_sgpr_kernarg_segment_ptr 1
	  .amdhsa_group_segment_fixed_size 512
	  .amdhsa_next_free_vgpr 6
	  .amdhsa_next_free_sgpr 32
	.end_amdhsa_kernel
	.amdgpu_metadata
amdhsa.kernels:
  - .name: mirror
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer}
      - {.offset: 8, .size: 4, .value_kind: by_value}
	.end_amdgpu_metadata
