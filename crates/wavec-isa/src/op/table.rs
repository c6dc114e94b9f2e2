//! The opcode table.
//!
//! A group reads `Format (sources that all rows begin with) [flags of all rows] { rows }`, and a row
//! `(sources -> results) [flags] opcodes;`. Operands stand in the slot order of [`Inst`](crate::Inst).
//!
//! An opcode is its mnemonic and its number in its own format. The number may be a list, `4/3/4`, with
//! one entry for each [`Generation`](crate::Generation), the last holding for all later ones.
//! `a ~ b` are each other with sources 0 and 1 exchanged.

use super::row::opcodes;

opcodes! {
    Sop2 () [] {
        (B32 B32 -> B32) [WRITES_SCC COMMUTES]
            s_add_u32 0, s_add_i32 2, s_absdiff_i32 6, s_and_b32 22, s_or_b32 24, s_xor_b32 26, s_nand_b32 28,
            s_nor_b32 30, s_xnor_b32 32;
        (B32 B32 -> B32) [WRITES_SCC]
            s_sub_u32 1, s_sub_i32 3, s_lshl_b32 8, s_lshr_b32 10, s_ashr_i32 12, s_lshl1_add_u32 14,
            s_lshl2_add_u32 15, s_lshl3_add_u32 16, s_lshl4_add_u32 17, s_min_i32 18, s_min_u32 19, s_max_i32 20,
            s_max_u32 21, s_and_not1_b32 34, s_or_not1_b32 36, s_bfe_u32 38, s_bfe_i32 39;
        (B32 B32 -> B32) [READS_SCC WRITES_SCC COMMUTES] s_addc_u32 4;
        (B32 B32 -> B32) [READS_SCC WRITES_SCC] s_subb_u32 5;
        (B64 B32 -> B64) [WRITES_SCC] s_lshl_b64 9, s_lshr_b64 11, s_ashr_i64 13, s_bfe_u64 40, s_bfe_i64 41;
        (B64 B64 -> B64) [WRITES_SCC COMMUTES]
            s_and_b64 23, s_or_b64 25, s_xor_b64 27, s_nand_b64 29, s_nor_b64 31, s_xnor_b64 33;
        (B64 B64 -> B64) [WRITES_SCC] s_and_not1_b64 35, s_or_not1_b64 37;
        (B32 B32 -> B32) []
            s_bfm_b32 42, s_pack_ll_b32_b16 50, s_pack_lh_b32_b16 51, s_pack_hh_b32_b16 52, s_pack_hl_b32_b16 53;
        (B32 B32 -> B64) [] s_bfm_b64 43;
        (B32 B32 -> B32) [COMMUTES] s_mul_i32 44, s_mul_hi_u32 45, s_mul_hi_i32 46;
        (B32 B32 -> B32) [READS_SCC] s_cselect_b32 48;
        (B64 B64 -> B64) [READS_SCC] s_cselect_b64 49;
    }
    Sop1 () [] {
        (B32 -> B32) []
            s_mov_b32 0, s_brev_b32 4, s_ctz_i32_b32 8, s_clz_i32_u32 10, s_cls_i32 12, s_sext_i32_i8 14,
            s_sext_i32_i16 15;
        (B64 -> B64) [] s_mov_b64 1, s_brev_b64 5;
        (B32 B32 -> B32) [READS_SCC ACCUMULATES] s_cmov_b32 2;
        (B64 B64 -> B64) [READS_SCC ACCUMULATES] s_cmov_b64 3;
        (B64 -> B32) [] s_ctz_i32_b64 9, s_clz_i32_u64 11, s_cls_i32_i64 13;
        (B32 B32 -> B32) [ACCUMULATES] s_bitset0_b32 16, s_bitset1_b32 18;
        (B32 B64 -> B64) [ACCUMULATES] s_bitset0_b64 17, s_bitset1_b64 19;
        (B32 -> B64) [] s_bitreplicate_b64_b32 20;
        (B32 -> B32) [WRITES_SCC]
            s_abs_i32 21, s_bcnt0_i32_b32 22, s_bcnt1_i32_b32 24, s_quadmask_b32 26, s_wqm_b32 28, s_not_b32 30;
        (B64 -> B32) [WRITES_SCC] s_bcnt0_i32_b64 23, s_bcnt1_i32_b64 25;
        (B64 -> B64) [WRITES_SCC] s_quadmask_b64 27, s_wqm_b64 29, s_not_b64 31;
        (B32 -> B32) [WRITES_SCC READS_EXEC WRITES_EXEC]
            s_and_saveexec_b32 32, s_or_saveexec_b32 34, s_xor_saveexec_b32 36, s_nand_saveexec_b32 38,
            s_nor_saveexec_b32 40, s_xnor_saveexec_b32 42, s_and_not0_saveexec_b32 44, s_or_not0_saveexec_b32 46,
            s_and_not1_saveexec_b32 48, s_or_not1_saveexec_b32 50, s_and_not0_wrexec_b32 52, s_and_not1_wrexec_b32 54;
        (B64 -> B64) [WRITES_SCC READS_EXEC WRITES_EXEC]
            s_and_saveexec_b64 33, s_or_saveexec_b64 35, s_xor_saveexec_b64 37, s_nand_saveexec_b64 39,
            s_nor_saveexec_b64 41, s_xnor_saveexec_b64 43, s_and_not0_saveexec_b64 45, s_or_not0_saveexec_b64 47,
            s_and_not1_saveexec_b64 49, s_or_not1_saveexec_b64 51, s_and_not0_wrexec_b64 53, s_and_not1_wrexec_b64 55;
        (-> B64) [] s_getpc_b64 71;
        (B64 ->) [JUMP] s_setpc_b64 72;
        (B64 -> B64) [JUMP] s_swappc_b64 73;
        (-> B32) [MESSAGE] s_sendmsg_rtn_b32 76;
        (-> B64) [MESSAGE] s_sendmsg_rtn_b64 77;
    }
    Sopc () [WRITES_SCC] {
        (B32 B32 ->) [COMMUTES] s_cmp_eq_i32 0, s_cmp_lg_i32 1, s_cmp_eq_u32 6, s_cmp_lg_u32 7;
        (B32 B32 ->) []
            s_cmp_lt_i32 4 ~ s_cmp_gt_i32 2, s_cmp_le_i32 5 ~ s_cmp_ge_i32 3, s_cmp_lt_u32 10 ~ s_cmp_gt_u32 8,
            s_cmp_le_u32 11 ~ s_cmp_ge_u32 9, s_bitcmp0_b32 12, s_bitcmp1_b32 13;
        (B64 B32 ->) [] s_bitcmp0_b64 14, s_bitcmp1_b64 15;
        (B64 B64 ->) [COMMUTES] s_cmp_eq_u64 16, s_cmp_lg_u64 17;
    }
    Sopk () [] {
        (-> B32) [] s_movk_i32 0;
        (B32 -> B32) [READS_SCC ACCUMULATES] s_cmovk_i32 2;
        (B32 ->) [WRITES_SCC]
            s_cmpk_eq_i32 3, s_cmpk_lg_i32 4, s_cmpk_gt_i32 5, s_cmpk_ge_i32 6, s_cmpk_lt_i32 7, s_cmpk_le_i32 8,
            s_cmpk_eq_u32 9, s_cmpk_lg_u32 10, s_cmpk_gt_u32 11, s_cmpk_ge_u32 12, s_cmpk_lt_u32 13, s_cmpk_le_u32 14;
        (B32 -> B32) [WRITES_SCC ACCUMULATES] s_addk_i32 15;
        (B32 -> B32) [ACCUMULATES] s_mulk_i32 16;
        (-> B32) [ORDERED] s_getreg_b32 17;
        (B32 ->) [ORDERED]
            s_setreg_b32 18, s_waitcnt_vscnt 24, s_waitcnt_vmcnt 25, s_waitcnt_expcnt 26, s_waitcnt_lgkmcnt 27;
    }
    Sopp () [ORDERED] {
        (->) []
            s_nop 0, s_sleep 3, s_set_inst_prefetch_distance 4, s_clause 5, s_delay_alu 7, s_waitcnt_depctr 8,
            s_waitcnt 9, s_wait_event 11, s_trap 16, s_round_mode 17, s_denorm_mode 18, s_endpgm 48, s_setprio 53;
        (->) [BARE] s_wait_idle 10, s_code_end 31, s_endpgm_ordered_ps_done 50, s_icache_inv 60, s_barrier 61;
        (->) [BRANCH] s_branch 32;
        (->) [BRANCH READS_SCC] s_cbranch_scc0 33, s_cbranch_scc1 34;
        (Mask ->) [BRANCH] s_cbranch_vccz 35, s_cbranch_vccnz 36;
        (->) [BRANCH READS_EXEC] s_cbranch_execz 37, s_cbranch_execnz 38;
        (->) [MESSAGE READS_M0] s_sendmsg 54;
    }
    Smem () [] {
        (B64 B32 -> B32) [LOAD] s_load_b32 0;
        (B64 B32 -> B64) [LOAD] s_load_b64 1;
        (B64 B32 -> B128) [LOAD] s_load_b128 2;
        (B64 B32 -> B256) [LOAD] s_load_b256 3;
        (B64 B32 -> B512) [LOAD] s_load_b512 4;
        (B128 B32 -> B32) [LOAD] s_buffer_load_b32 8;
        (B128 B32 -> B64) [LOAD] s_buffer_load_b64 9;
        (B128 B32 -> B128) [LOAD] s_buffer_load_b128 10;
        (B128 B32 -> B256) [LOAD] s_buffer_load_b256 11;
        (B128 B32 -> B512) [LOAD] s_buffer_load_b512 12;
        (->) [BARE] s_gl1_inv 32, s_dcache_inv 33;
    }
    Vop1 () [READS_EXEC] {
        (B32 -> B32) [] v_mov_b32 1, v_not_b32 55, v_bfrev_b32 56, v_clz_i32_u32 57, v_ctz_i32_b32 58, v_cls_i32 59;
        (F64 -> B32) [DOUBLE] v_cvt_i32_f64 3, v_cvt_u32_f64 21, v_frexp_exp_i32_f64 60;
        (B32 -> F64) [DOUBLE] v_cvt_f64_i32 4, v_cvt_f64_u32 22;
        (B32 -> F32) []
            v_cvt_f32_i32 5, v_cvt_f32_u32 6, v_cvt_off_f32_i4 14, v_cvt_f32_ubyte0 17, v_cvt_f32_ubyte1 18,
            v_cvt_f32_ubyte2 19, v_cvt_f32_ubyte3 20;
        (F32 -> B32) []
            v_cvt_u32_f32 7, v_cvt_i32_f32 8, v_cvt_nearest_i32_f32 12, v_cvt_floor_i32_f32 13, v_frexp_exp_i32_f32 63;
        (F32 -> F16) [] v_cvt_f16_f32 10;
        (F16 -> F32) [] v_cvt_f32_f16 11;
        (F64 -> F32) [DOUBLE] v_cvt_f32_f64 15;
        (F32 -> F64) [DOUBLE] v_cvt_f64_f32 16;
        (F64 -> F64) [DOUBLE]
            v_trunc_f64 23, v_ceil_f64 24, v_rndne_f64 25, v_floor_f64 26, v_frexp_mant_f64 61, v_fract_f64 62;
        (B16 -> B16) [] v_mov_b16 28, v_not_b16 105;
        (F32 -> F32) []
            v_fract_f32 32, v_trunc_f32 33, v_ceil_f32 34, v_rndne_f32 35, v_floor_f32 36, v_frexp_mant_f32 64;
        (F32 -> F32) [TRANSCENDENTAL]
            v_exp_f32 37, v_log_f32 39, v_rcp_f32 42, v_rcp_iflag_f32 43, v_rsq_f32 46, v_sqrt_f32 51, v_sin_f32 53,
            v_cos_f32 54;
        (F64 -> F64) [TRANSCENDENTAL DOUBLE] v_rcp_f64 47, v_rsq_f64 49, v_sqrt_f64 52;
        (B32 -> Varying) [READS_M0] v_movreld_b32 66;
        (Varying -> B32) [READS_M0] v_movrels_b32 67;
        (B16 -> F16) [] v_cvt_f16_u16 80, v_cvt_f16_i16 81;
        (F16 -> B16) []
            v_cvt_u16_f16 82, v_cvt_i16_f16 83, v_frexp_exp_i16_f16 90, v_cvt_norm_i16_f16 99, v_cvt_norm_u16_f16 100;
        (F16 -> F16) [TRANSCENDENTAL]
            v_rcp_f16 84, v_sqrt_f16 85, v_rsq_f16 86, v_log_f16 87, v_exp_f16 88, v_sin_f16 96, v_cos_f16 97;
        (F16 -> F16) []
            v_frexp_mant_f16 89, v_floor_f16 91, v_ceil_f16 92, v_trunc_f16 93, v_rndne_f16 94, v_fract_f16 95;
        (B32 -> B16) [] v_sat_pk_u8_i16 98;
        (B16 -> B32) [] v_cvt_i32_i16 106, v_cvt_u32_u16 107;
        (->) [NO_DPP] v_nop 0;
        (B32 -> B32) [SHORT_ONLY CROSS_LANE] v_readfirstlane_b32 2, v_permlane64_b32 103;
        (B32 B32 -> B32 B32) [SHORT_ONLY ACCUMULATES NO_DPP] v_swap_b32 101;
        (B16 B16 -> B16 B16) [SHORT_ONLY ACCUMULATES NO_DPP] v_swap_b16 102;
    }
    Vop2 () [READS_EXEC] {
        (B32 B32 Mask -> B32) [] v_cndmask_b32 1;
        (F32 F32 -> F32) [COMMUTES] v_add_f32 3, v_mul_dx9_zero_f32 7, v_mul_f32 8, v_min_f32 15, v_max_f32 16;
        (F32 F32 -> F32) [] v_sub_f32 4 ~ v_subrev_f32 5;
        (F32 F32 F32 -> F32) [ACCUMULATES COMMUTES NO_DPP] v_fmac_dx9_zero_f32 6;
        (B32 B32 -> B32) [COMMUTES SATURATES] v_mul_i32_i24 9, v_mul_u32_u24 11, v_add_nc_u32 37;
        (B32 B32 -> B32) [COMMUTES]
            v_mul_hi_i32_i24 10, v_mul_hi_u32_u24 12, v_min_i32 17, v_max_i32 18, v_min_u32 19, v_max_u32 20,
            v_and_b32 27, v_or_b32 28, v_xor_b32 29, v_xnor_b32 30;
        (B32 B32 -> B32) [] v_lshlrev_b32 24, v_lshrrev_b32 25, v_ashrrev_i32 26;
        (B32 B32 Mask -> B32 Mask) [COMMUTES SATURATES] v_add_co_ci_u32 32;
        (B32 B32 Mask -> B32 Mask) [SATURATES] v_sub_co_ci_u32 33 ~ v_subrev_co_ci_u32 34;
        (B32 B32 -> B32) [SATURATES] v_sub_nc_u32 38 ~ v_subrev_nc_u32 39;
        (F32 F32 F32 -> F32) [ACCUMULATES COMMUTES] v_fmac_f32 43;
        (F32 F32 -> F16x2) [] v_cvt_pk_rtz_f16_f32 47;
        (F16 F16 -> F16) [COMMUTES] v_add_f16 50, v_mul_f16 53, v_max_f16 57, v_min_f16 58;
        (F16 F16 -> F16) [] v_sub_f16 51 ~ v_subrev_f16 52;
        (F16 F16 F16 -> F16) [ACCUMULATES COMMUTES] v_fmac_f16 54;
        (F16 B16 -> F16) [] v_ldexp_f16 59;
        (F16x2 F16x2 F32 -> F32) [SHORT_ONLY ACCUMULATES COMMUTES] v_dot2acc_f32_f16 2;
        (F16x2 F16x2 F16x2 -> F16x2) [SHORT_ONLY ACCUMULATES COMMUTES NO_DPP] v_pk_fmac_f16 60;
        (F32 F32 F32 -> F32) [SHORT_ONLY LITERAL_FACTOR] v_fmamk_f32 44;
        (F32 F32 F32 -> F32) [SHORT_ONLY LITERAL_ADDEND COMMUTES] v_fmaak_f32 45;
        (F16 F16 F16 -> F16) [SHORT_ONLY LITERAL_FACTOR] v_fmamk_f16 55;
        (F16 F16 F16 -> F16) [SHORT_ONLY LITERAL_ADDEND COMMUTES] v_fmaak_f16 56;
    }
    Vopc () [READS_EXEC] {
        (F16 F16 -> Mask) [COMMUTES]
            v_cmp_f_f16 0, v_cmp_eq_f16 2, v_cmp_lg_f16 5, v_cmp_o_f16 7, v_cmp_u_f16 8, v_cmp_nlg_f16 10,
            v_cmp_neq_f16 13, v_cmp_t_f16 15;
        (F16 F16 -> Mask) []
            v_cmp_lt_f16 1 ~ v_cmp_gt_f16 4, v_cmp_le_f16 3 ~ v_cmp_ge_f16 6, v_cmp_nle_f16 12 ~ v_cmp_nge_f16 9,
            v_cmp_nlt_f16 14 ~ v_cmp_ngt_f16 11;
        (F32 F32 -> Mask) [COMMUTES]
            v_cmp_f_f32 16, v_cmp_eq_f32 18, v_cmp_lg_f32 21, v_cmp_o_f32 23, v_cmp_u_f32 24, v_cmp_nlg_f32 26,
            v_cmp_neq_f32 29, v_cmp_t_f32 31;
        (F32 F32 -> Mask) []
            v_cmp_lt_f32 17 ~ v_cmp_gt_f32 20, v_cmp_le_f32 19 ~ v_cmp_ge_f32 22, v_cmp_nle_f32 28 ~ v_cmp_nge_f32 25,
            v_cmp_nlt_f32 30 ~ v_cmp_ngt_f32 27;
        (F64 F64 -> Mask) [COMMUTES DOUBLE]
            v_cmp_f_f64 32, v_cmp_eq_f64 34, v_cmp_lg_f64 37, v_cmp_o_f64 39, v_cmp_u_f64 40, v_cmp_nlg_f64 42,
            v_cmp_neq_f64 45, v_cmp_t_f64 47;
        (F64 F64 -> Mask) [DOUBLE]
            v_cmp_lt_f64 33 ~ v_cmp_gt_f64 36, v_cmp_le_f64 35 ~ v_cmp_ge_f64 38, v_cmp_nle_f64 44 ~ v_cmp_nge_f64 41,
            v_cmp_nlt_f64 46 ~ v_cmp_ngt_f64 43;
        (B16 B16 -> Mask) []
            v_cmp_lt_i16 49 ~ v_cmp_gt_i16 52, v_cmp_le_i16 51 ~ v_cmp_ge_i16 54, v_cmp_lt_u16 57 ~ v_cmp_gt_u16 60,
            v_cmp_le_u16 59 ~ v_cmp_ge_u16 62;
        (B16 B16 -> Mask) [COMMUTES] v_cmp_eq_i16 50, v_cmp_ne_i16 53, v_cmp_eq_u16 58, v_cmp_ne_u16 61;
        (B32 B32 -> Mask) [COMMUTES]
            v_cmp_f_i32 64, v_cmp_eq_i32 66, v_cmp_ne_i32 69, v_cmp_t_i32 71, v_cmp_f_u32 72, v_cmp_eq_u32 74,
            v_cmp_ne_u32 77, v_cmp_t_u32 79;
        (B32 B32 -> Mask) []
            v_cmp_lt_i32 65 ~ v_cmp_gt_i32 68, v_cmp_le_i32 67 ~ v_cmp_ge_i32 70, v_cmp_lt_u32 73 ~ v_cmp_gt_u32 76,
            v_cmp_le_u32 75 ~ v_cmp_ge_u32 78;
        (B64 B64 -> Mask) [COMMUTES]
            v_cmp_f_i64 80, v_cmp_eq_i64 82, v_cmp_ne_i64 85, v_cmp_t_i64 87, v_cmp_f_u64 88, v_cmp_eq_u64 90,
            v_cmp_ne_u64 93, v_cmp_t_u64 95;
        (B64 B64 -> Mask) []
            v_cmp_lt_i64 81 ~ v_cmp_gt_i64 84, v_cmp_le_i64 83 ~ v_cmp_ge_i64 86, v_cmp_lt_u64 89 ~ v_cmp_gt_u64 92,
            v_cmp_le_u64 91 ~ v_cmp_ge_u64 94;
        (F16 B16 -> Mask) [] v_cmp_class_f16 125;
        (F32 B32 -> Mask) [] v_cmp_class_f32 126;
        (F64 B32 -> Mask) [DOUBLE] v_cmp_class_f64 127;
        (F16 F16 -> Mask) [WRITES_EXEC COMMUTES]
            v_cmpx_f_f16 128, v_cmpx_eq_f16 130, v_cmpx_lg_f16 133, v_cmpx_o_f16 135, v_cmpx_u_f16 136,
            v_cmpx_nlg_f16 138, v_cmpx_neq_f16 141, v_cmpx_t_f16 143;
        (F16 F16 -> Mask) [WRITES_EXEC]
            v_cmpx_lt_f16 129 ~ v_cmpx_gt_f16 132, v_cmpx_le_f16 131 ~ v_cmpx_ge_f16 134,
            v_cmpx_nle_f16 140 ~ v_cmpx_nge_f16 137, v_cmpx_nlt_f16 142 ~ v_cmpx_ngt_f16 139;
        (F32 F32 -> Mask) [WRITES_EXEC COMMUTES]
            v_cmpx_f_f32 144, v_cmpx_eq_f32 146, v_cmpx_lg_f32 149, v_cmpx_o_f32 151, v_cmpx_u_f32 152,
            v_cmpx_nlg_f32 154, v_cmpx_neq_f32 157, v_cmpx_t_f32 159;
        (F32 F32 -> Mask) [WRITES_EXEC]
            v_cmpx_lt_f32 145 ~ v_cmpx_gt_f32 148, v_cmpx_le_f32 147 ~ v_cmpx_ge_f32 150,
            v_cmpx_nle_f32 156 ~ v_cmpx_nge_f32 153, v_cmpx_nlt_f32 158 ~ v_cmpx_ngt_f32 155;
        (F64 F64 -> Mask) [WRITES_EXEC COMMUTES DOUBLE]
            v_cmpx_f_f64 160, v_cmpx_eq_f64 162, v_cmpx_lg_f64 165, v_cmpx_o_f64 167, v_cmpx_u_f64 168,
            v_cmpx_nlg_f64 170, v_cmpx_neq_f64 173, v_cmpx_t_f64 175;
        (F64 F64 -> Mask) [WRITES_EXEC DOUBLE]
            v_cmpx_lt_f64 161 ~ v_cmpx_gt_f64 164, v_cmpx_le_f64 163 ~ v_cmpx_ge_f64 166,
            v_cmpx_nle_f64 172 ~ v_cmpx_nge_f64 169, v_cmpx_nlt_f64 174 ~ v_cmpx_ngt_f64 171;
        (B16 B16 -> Mask) [WRITES_EXEC]
            v_cmpx_lt_i16 177 ~ v_cmpx_gt_i16 180, v_cmpx_le_i16 179 ~ v_cmpx_ge_i16 182,
            v_cmpx_lt_u16 185 ~ v_cmpx_gt_u16 188, v_cmpx_le_u16 187 ~ v_cmpx_ge_u16 190;
        (B16 B16 -> Mask) [WRITES_EXEC COMMUTES]
            v_cmpx_eq_i16 178, v_cmpx_ne_i16 181, v_cmpx_eq_u16 186, v_cmpx_ne_u16 189;
        (B32 B32 -> Mask) [WRITES_EXEC COMMUTES]
            v_cmpx_f_i32 192, v_cmpx_eq_i32 194, v_cmpx_ne_i32 197, v_cmpx_t_i32 199, v_cmpx_f_u32 200,
            v_cmpx_eq_u32 202, v_cmpx_ne_u32 205, v_cmpx_t_u32 207;
        (B32 B32 -> Mask) [WRITES_EXEC]
            v_cmpx_lt_i32 193 ~ v_cmpx_gt_i32 196, v_cmpx_le_i32 195 ~ v_cmpx_ge_i32 198,
            v_cmpx_lt_u32 201 ~ v_cmpx_gt_u32 204, v_cmpx_le_u32 203 ~ v_cmpx_ge_u32 206;
        (B64 B64 -> Mask) [WRITES_EXEC COMMUTES]
            v_cmpx_f_i64 208, v_cmpx_eq_i64 210, v_cmpx_ne_i64 213, v_cmpx_t_i64 215, v_cmpx_f_u64 216,
            v_cmpx_eq_u64 218, v_cmpx_ne_u64 221, v_cmpx_t_u64 223;
        (B64 B64 -> Mask) [WRITES_EXEC]
            v_cmpx_lt_i64 209 ~ v_cmpx_gt_i64 212, v_cmpx_le_i64 211 ~ v_cmpx_ge_i64 214,
            v_cmpx_lt_u64 217 ~ v_cmpx_gt_u64 220, v_cmpx_le_u64 219 ~ v_cmpx_ge_u64 222;
        (F16 B16 -> Mask) [WRITES_EXEC] v_cmpx_class_f16 253;
        (F32 B32 -> Mask) [WRITES_EXEC] v_cmpx_class_f32 254;
        (F64 B32 -> Mask) [WRITES_EXEC DOUBLE] v_cmpx_class_f64 255;
    }
    Vop3 () [READS_EXEC] {
        (F32 F32 F32 -> F32) [COMMUTES NO_DPP] v_fma_dx9_zero_f32 521;
        (B32 B32 B32 -> B32) [COMMUTES SATURATES]
            v_mad_i32_i24 522, v_mad_u32_u24 523, v_sad_u8 546, v_sad_hi_u8 547, v_sad_u16 548, v_sad_u32 549;
        (F32 F32 F32 -> F32) [] v_cubeid_f32 524, v_cubesc_f32 525, v_cubetc_f32 526, v_cubema_f32 527, v_med3_f32 543;
        (B32 B32 B32 -> B32) []
            v_bfe_u32 528, v_bfe_i32 529, v_bfi_b32 530, v_lerp_u8 533, v_alignbit_b32 534, v_alignbyte_b32 535,
            v_perm_b32 580, v_lshl_add_u32 582, v_lshl_or_b32 598;
        (F32 F32 F32 -> F32) [COMMUTES]
            v_fma_f32 531, v_min3_f32 537, v_max3_f32 540, v_maxmin_f32 606, v_minmax_f32 607;
        (F64 F64 F64 -> F64) [COMMUTES DOUBLE] v_fma_f64 532;
        (B32 B32 B32 -> B32) [COMMUTES]
            v_min3_i32 538, v_min3_u32 539, v_max3_i32 541, v_max3_u32 542, v_med3_i32 544, v_med3_u32 545,
            v_xor3_b32 576, v_xad_u32 581, v_add_lshl_u32 583, v_add3_u32 597, v_and_or_b32 599, v_or3_b32 600,
            v_maxmin_u32 610, v_minmax_u32 611, v_maxmin_i32 612, v_minmax_i32 613;
        (F32 B32 B32 -> B32) [] v_cvt_pk_u8_f32 550;
        (F32 F32 F32 -> F32) [NO_DPP] v_div_fixup_f32 551;
        (F64 F64 F64 -> F64) [DOUBLE] v_div_fixup_f64 552;
        (F32 F32 F32 Mask -> F32) [NO_DPP] v_div_fmas_f32 567;
        (F64 F64 F64 Mask -> F64) [DOUBLE] v_div_fmas_f64 568;
        (B32 B32 B32 -> B32) [SATURATES] v_msad_u8 569;
        (B16 B16 B16 -> B16) [COMMUTES SATURATES] v_mad_u16 577, v_mad_i16 595;
        (F16 F16 F16 -> F16) [COMMUTES]
            v_fma_f16 584, v_min3_f16 585, v_max3_f16 588, v_maxmin_f16 608, v_minmax_f16 609;
        (B16 B16 B16 -> B16) [COMMUTES]
            v_min3_i16 586, v_min3_u16 587, v_max3_i16 589, v_max3_u16 590, v_med3_i16 592, v_med3_u16 593;
        (F16 F16 F16 -> F16) [] v_med3_f16 591, v_div_fixup_f16 596;
        (B16 B16 B32 -> B32) [COMMUTES SATURATES] v_mad_u32_u16 601, v_mad_i32_i16 602;
        (B32 B32 B32 -> B32) [CROSS_LANE] v_permlane16_b32 603, v_permlanex16_b32 604;
        (B16 B16 Mask -> B16) [] v_cndmask_b16 605;
        (F16x2 F16x2 F16 -> F16) [COMMUTES] v_dot2_f16_f16 614;
        (Bf16x2 Bf16x2 B16 -> B16) [COMMUTES] v_dot2_bf16_bf16 615;
        (F32 F32 F32 -> F32 Mask) [NO_DPP] v_div_scale_f32 764;
        (F64 F64 F64 -> F64 Mask) [DOUBLE] v_div_scale_f64 765;
        (B32 B32 B64 -> B64 Mask) [COMMUTES QUARTER_RATE SATURATES] v_mad_u64_u32 766, v_mad_i64_i32 767;
        (B32 B32 -> B32 Mask) [COMMUTES SATURATES] v_add_co_u32 768;
        (B32 B32 -> B32 Mask) [SATURATES] v_sub_co_u32 769 ~ v_subrev_co_u32 770;
        (B16 B16 -> B16) [COMMUTES SATURATES] v_add_nc_u16 771, v_add_nc_i16 781;
        (B16 B16 -> B16) [SATURATES] v_sub_nc_u16 772, v_sub_nc_i16 782;
        (B16 B16 -> B16) [COMMUTES]
            v_mul_lo_u16 773, v_max_u16 777, v_max_i16 778, v_min_u16 779, v_min_i16 780, v_and_b16 866, v_or_b16 867,
            v_xor_b16 868;
        (F32 F32 -> B32) []
            v_cvt_pk_i16_f32 774, v_cvt_pk_u16_f32 775, v_cvt_pk_norm_i16_f32 801, v_cvt_pk_norm_u16_f32 802;
        (F16 F16 -> B32) [] v_pack_b32_f16 785, v_cvt_pk_norm_i16_f16 786, v_cvt_pk_norm_u16_f16 787;
        (F32 B32 -> F32) [] v_ldexp_f32 796;
        (B32 B32 -> B32) []
            v_bfm_b32 797, v_bcnt_u32_b32 798, v_mbcnt_lo_u32_b32 799, v_mbcnt_hi_u32_b32 800, v_cvt_pk_u16_u32 803,
            v_cvt_pk_i16_i32 804;
        (B32 B32 -> B32) [SATURATES] v_sub_nc_i32 805;
        (B32 B32 -> B32) [COMMUTES SATURATES] v_add_nc_i32 806;
        (F64 F64 -> F64) [COMMUTES DOUBLE] v_add_f64 807, v_mul_f64 808, v_min_f64 809, v_max_f64 810;
        (F64 B32 -> F64) [DOUBLE] v_ldexp_f64 811, v_trig_preop_f64 815;
        (B32 B32 -> B32) [COMMUTES QUARTER_RATE] v_mul_lo_u32 812, v_mul_hi_u32 813, v_mul_hi_i32 814;
        (B16 B16 -> B16) [] v_lshlrev_b16 824, v_lshrrev_b16 825, v_ashrrev_i16 826;
        (B32 B64 -> B64) [] v_lshlrev_b64 828, v_lshrrev_b64 829, v_ashrrev_i64 830;
    }
    Vop3 () [CROSS_LANE] {
        (B32 B32 -> B32) [] v_readlane_b32 864;
        (B32 B32 B32 -> B32) [ACCUMULATES] v_writelane_b32 865;
    }
    Vop3p () [READS_EXEC] {
        (B16x2 B16x2 B16x2 -> B16x2) [COMMUTES SATURATES NO_DPP] v_pk_mad_i16 0, v_pk_mad_u16 9;
        (B16x2 B16x2 -> B16x2) [COMMUTES NO_DPP]
            v_pk_mul_lo_u16 1, v_pk_max_i16 7, v_pk_min_i16 8, v_pk_max_u16 12, v_pk_min_u16 13;
        (B16x2 B16x2 -> B16x2) [COMMUTES SATURATES NO_DPP] v_pk_add_i16 2, v_pk_add_u16 10;
        (B16x2 B16x2 -> B16x2) [SATURATES NO_DPP] v_pk_sub_i16 3, v_pk_sub_u16 11;
        (B16x2 B16x2 -> B16x2) [NO_DPP] v_pk_lshlrev_b16 4, v_pk_lshrrev_b16 5, v_pk_ashrrev_i16 6;
        (F16x2 F16x2 F16x2 -> F16x2) [COMMUTES NO_DPP] v_pk_fma_f16 14;
        (F16x2 F16x2 -> F16x2) [COMMUTES NO_DPP] v_pk_add_f16 15, v_pk_mul_f16 16, v_pk_min_f16 17, v_pk_max_f16 18;
        (F16x2 F16x2 F32 -> F32) [COMMUTES] v_dot2_f32_f16 19;
        (B32 B32 B32 -> B32) [SATURATES NO_DPP] v_dot4_i32_iu8 22, v_dot8_i32_iu4 24;
        (B32 B32 B32 -> B32) [COMMUTES SATURATES NO_DPP] v_dot4_u32_u8 23, v_dot8_u32_u4 25;
        (Bf16x2 Bf16x2 F32 -> F32) [COMMUTES] v_dot2_f32_bf16 26;
        (F32 F32 F32 -> F32) [COMMUTES MIXED] v_fma_mix_f32 32;
        (F32 F32 F32 -> F16) [COMMUTES MIXED] v_fma_mixlo_f16 33, v_fma_mixhi_f16 34;
        (B256 B256 Matrix -> Matrix) [WMMA]
            v_wmma_f32_16x16x16_f16 64, v_wmma_f32_16x16x16_bf16 65, v_wmma_f16_16x16x16_f16 66,
            v_wmma_bf16_16x16x16_bf16 67;
        (B128 B128 Matrix -> Matrix) [WMMA SATURATES] v_wmma_i32_16x16x16_iu8 68;
        (B64 B64 Matrix -> Matrix) [WMMA SATURATES] v_wmma_i32_16x16x16_iu4 69;
    }
    Vinterp () [READS_EXEC CROSS_LANE] {
        (F32 F32 F32 -> F32) [] v_interp_p10_f32 0, v_interp_p2_f32 1;
        (F16 F32 F16 -> F32) [] v_interp_p10_f16_f32 2, v_interp_p10_rtz_f16_f32 4;
        (F16 F32 F32 -> F16) [] v_interp_p2_f16_f32 3, v_interp_p2_rtz_f16_f32 5;
    }
    Ldsdir () [READS_EXEC READS_M0 LOAD] {
        (-> B32) [] lds_param_load 0, lds_direct_load 1;
    }
    Ds () [READS_EXEC] {
        (B32 B32 ->) [ATOMIC]
            ds_add_u32 0, ds_sub_u32 1, ds_rsub_u32 2, ds_inc_u32 3, ds_dec_u32 4, ds_min_i32 5, ds_max_i32 6,
            ds_min_u32 7, ds_max_u32 8, ds_and_b32 9, ds_or_b32 10, ds_xor_b32 11, ds_min_f32 18, ds_max_f32 19,
            ds_add_f32 21;
        (B32 B32 B32 ->) [ATOMIC] ds_mskor_b32 12, ds_cmpstore_b32 16, ds_cmpstore_f32 17;
        (B32 B32 ->) [STORE]
            ds_store_b32 13, ds_store_b8 30, ds_store_b16 31, ds_store_b8_d16_hi 160, ds_store_b16_d16_hi 161;
        (B32 B32 B32 ->) [STORE TWO_OFFSETS] ds_store_2addr_b32 14, ds_store_2addr_stride64_b32 15;
        (B32 B32 -> B32) [ATOMIC]
            ds_add_rtn_u32 32, ds_sub_rtn_u32 33, ds_rsub_rtn_u32 34, ds_inc_rtn_u32 35, ds_dec_rtn_u32 36,
            ds_min_rtn_i32 37, ds_max_rtn_i32 38, ds_min_rtn_u32 39, ds_max_rtn_u32 40, ds_and_rtn_b32 41,
            ds_or_rtn_b32 42, ds_xor_rtn_b32 43, ds_storexchg_rtn_b32 45, ds_min_rtn_f32 50, ds_max_rtn_f32 51,
            ds_add_rtn_f32 121;
        (B32 B32 B32 -> B32) [ATOMIC] ds_mskor_rtn_b32 44, ds_cmpstore_rtn_b32 48, ds_cmpstore_rtn_f32 49;
        (B32 B32 B32 -> B64) [ATOMIC TWO_OFFSETS] ds_storexchg_2addr_rtn_b32 46, ds_storexchg_2addr_stride64_rtn_b32 47;
        (B32 -> B32) [CROSS_LANE] ds_swizzle_b32 53;
        (B32 -> B32) [LOAD] ds_load_b32 54, ds_load_i8 57, ds_load_u8 58, ds_load_i16 59, ds_load_u16 60;
        (B32 -> B64) [LOAD TWO_OFFSETS] ds_load_2addr_b32 55, ds_load_2addr_stride64_b32 56;
        (-> B32) [ATOMIC READS_M0] ds_consume 61, ds_append 62;
        (B32 B64 ->) [ATOMIC]
            ds_add_u64 64, ds_sub_u64 65, ds_rsub_u64 66, ds_inc_u64 67, ds_dec_u64 68, ds_min_i64 69, ds_max_i64 70,
            ds_min_u64 71, ds_max_u64 72, ds_and_b64 73, ds_or_b64 74, ds_xor_b64 75, ds_min_f64 82, ds_max_f64 83;
        (B32 B64 B64 ->) [ATOMIC] ds_mskor_b64 76, ds_cmpstore_b64 80, ds_cmpstore_f64 81;
        (B32 B64 ->) [STORE] ds_store_b64 77;
        (B32 B64 B64 ->) [STORE TWO_OFFSETS] ds_store_2addr_b64 78, ds_store_2addr_stride64_b64 79;
        (B32 B64 -> B64) [ATOMIC]
            ds_add_rtn_u64 96, ds_sub_rtn_u64 97, ds_rsub_rtn_u64 98, ds_inc_rtn_u64 99, ds_dec_rtn_u64 100,
            ds_min_rtn_i64 101, ds_max_rtn_i64 102, ds_min_rtn_u64 103, ds_max_rtn_u64 104, ds_and_rtn_b64 105,
            ds_or_rtn_b64 106, ds_xor_rtn_b64 107, ds_storexchg_rtn_b64 109, ds_min_rtn_f64 114, ds_max_rtn_f64 115;
        (B32 B64 B64 -> B64) [ATOMIC] ds_mskor_rtn_b64 108, ds_cmpstore_rtn_b64 112, ds_cmpstore_rtn_f64 113;
        (B32 B64 B64 -> B128) [ATOMIC TWO_OFFSETS]
            ds_storexchg_2addr_rtn_b64 110, ds_storexchg_2addr_stride64_rtn_b64 111;
        (B32 -> B64) [LOAD] ds_load_b64 118;
        (B32 -> B128) [LOAD TWO_OFFSETS] ds_load_2addr_b64 119, ds_load_2addr_stride64_b64 120;
        (B32 -> B16) [LOAD]
            ds_load_u8_d16 162, ds_load_u8_d16_hi 163, ds_load_i8_d16 164, ds_load_i8_d16_hi 165, ds_load_u16_d16 166,
            ds_load_u16_d16_hi 167;
        (B32 B32 B128 -> B32 B32) [ATOMIC] ds_bvh_stack_rtn_b32 173;
        (None B32 ->) [STORE READS_M0] ds_store_addtid_b32 176;
        (-> B32) [LOAD READS_M0] ds_load_addtid_b32 177;
        (B32 B32 -> B32) [CROSS_LANE] ds_permute_b32 178, ds_bpermute_b32 179;
        (B32 B96 ->) [STORE] ds_store_b96 222;
        (B32 B128 ->) [STORE] ds_store_b128 223;
        (B32 -> B96) [LOAD] ds_load_b96 254;
        (B32 -> B128) [LOAD] ds_load_b128 255;
        (None B32 -> B64) [ATOMIC] ds_add_gs_reg_rtn 122, ds_sub_gs_reg_rtn 123;
        (B32 -> B32) [ATOMIC READS_M0] ds_ordered_count 63;
    }
    Mubuf (B128 Varying B32) [READS_EXEC] {
        (-> B32) [LOAD]
            buffer_load_format_x 0, buffer_load_d16_format_xy 9, buffer_load_u8 16, buffer_load_i8 17,
            buffer_load_u16 18, buffer_load_i16 19, buffer_load_b32 20;
        (-> B64) [LOAD]
            buffer_load_format_xy 1, buffer_load_d16_format_xyz 10, buffer_load_d16_format_xyzw 11, buffer_load_b64 21;
        (-> B96) [LOAD] buffer_load_format_xyz 2, buffer_load_b96 22;
        (-> B128) [LOAD] buffer_load_format_xyzw 3, buffer_load_b128 23;
        (B32 ->) [STORE]
            buffer_store_format_x 4, buffer_store_d16_format_x 12, buffer_store_d16_format_xy 13, buffer_store_b8 24,
            buffer_store_b16 25, buffer_store_b32 26, buffer_store_d16_hi_b8 36, buffer_store_d16_hi_b16 37,
            buffer_store_d16_hi_format_x 39;
        (B64 ->) [STORE]
            buffer_store_format_xy 5, buffer_store_d16_format_xyz 14, buffer_store_d16_format_xyzw 15,
            buffer_store_b64 27;
        (B96 ->) [STORE] buffer_store_format_xyz 6, buffer_store_b96 28;
        (B128 ->) [STORE] buffer_store_format_xyzw 7, buffer_store_b128 29;
        (-> B16) [LOAD]
            buffer_load_d16_format_x 8, buffer_load_d16_u8 30, buffer_load_d16_i8 31, buffer_load_d16_b16 32,
            buffer_load_d16_hi_u8 33, buffer_load_d16_hi_i8 34, buffer_load_d16_hi_b16 35,
            buffer_load_d16_hi_format_x 38;
        (B32 -> B32) [ATOMIC]
            buffer_atomic_swap_b32 51, buffer_atomic_add_u32 53, buffer_atomic_sub_u32 54, buffer_atomic_csub_u32 55,
            buffer_atomic_min_i32 56, buffer_atomic_min_u32 57, buffer_atomic_max_i32 58, buffer_atomic_max_u32 59,
            buffer_atomic_and_b32 60, buffer_atomic_or_b32 61, buffer_atomic_xor_b32 62, buffer_atomic_inc_u32 63,
            buffer_atomic_dec_u32 64, buffer_atomic_min_f32 81, buffer_atomic_max_f32 82, buffer_atomic_add_f32 86;
        (B64 -> B32) [ATOMIC] buffer_atomic_cmpswap_b32 52, buffer_atomic_cmpswap_f32 80;
        (B64 -> B64) [ATOMIC]
            buffer_atomic_swap_b64 65, buffer_atomic_add_u64 67, buffer_atomic_sub_u64 68, buffer_atomic_min_i64 69,
            buffer_atomic_min_u64 70, buffer_atomic_max_i64 71, buffer_atomic_max_u64 72, buffer_atomic_and_b64 73,
            buffer_atomic_or_b64 74, buffer_atomic_xor_b64 75, buffer_atomic_inc_u64 76, buffer_atomic_dec_u64 77;
        (B128 -> B64) [ATOMIC] buffer_atomic_cmpswap_b64 66;
    }
    Mubuf () [BARE] {
        (->) [] buffer_gl0_inv 43, buffer_gl1_inv 44;
    }
    Mtbuf (B128 Varying B32) [READS_EXEC] {
        (-> B32) [LOAD] tbuffer_load_format_x 0, tbuffer_load_d16_format_xy 9;
        (-> B64) [LOAD] tbuffer_load_format_xy 1, tbuffer_load_d16_format_xyz 10, tbuffer_load_d16_format_xyzw 11;
        (-> B96) [LOAD] tbuffer_load_format_xyz 2;
        (-> B128) [LOAD] tbuffer_load_format_xyzw 3;
        (B32 ->) [STORE] tbuffer_store_format_x 4, tbuffer_store_d16_format_x 12, tbuffer_store_d16_format_xy 13;
        (B64 ->) [STORE] tbuffer_store_format_xy 5, tbuffer_store_d16_format_xyz 14, tbuffer_store_d16_format_xyzw 15;
        (B96 ->) [STORE] tbuffer_store_format_xyz 6;
        (B128 ->) [STORE] tbuffer_store_format_xyzw 7;
        (-> B16) [LOAD] tbuffer_load_d16_format_x 8;
    }
    Global (Varying B64) [READS_EXEC] {
        (-> B32) [LOAD]
            global_load_u8 16, global_load_i8 17, global_load_u16 18, global_load_i16 19, global_load_b32 20;
        (-> B64) [LOAD] global_load_b64 21;
        (-> B96) [LOAD] global_load_b96 22;
        (-> B128) [LOAD] global_load_b128 23;
        (B32 ->) [STORE]
            global_store_b8 24, global_store_b16 25, global_store_b32 26, global_store_d16_hi_b8 36,
            global_store_d16_hi_b16 37;
        (B64 ->) [STORE] global_store_b64 27;
        (B96 ->) [STORE] global_store_b96 28;
        (B128 ->) [STORE] global_store_b128 29;
        (-> B16) [LOAD]
            global_load_d16_u8 30, global_load_d16_i8 31, global_load_d16_b16 32, global_load_d16_hi_u8 33,
            global_load_d16_hi_i8 34, global_load_d16_hi_b16 35;
        (B32 -> B32) [ATOMIC]
            global_atomic_swap_b32 51, global_atomic_add_u32 53, global_atomic_sub_u32 54, global_atomic_csub_u32 55,
            global_atomic_min_i32 56, global_atomic_min_u32 57, global_atomic_max_i32 58, global_atomic_max_u32 59,
            global_atomic_and_b32 60, global_atomic_or_b32 61, global_atomic_xor_b32 62, global_atomic_inc_u32 63,
            global_atomic_dec_u32 64, global_atomic_min_f32 81, global_atomic_max_f32 82, global_atomic_add_f32 86;
        (B64 -> B32) [ATOMIC] global_atomic_cmpswap_b32 52, global_atomic_cmpswap_f32 80;
        (B64 -> B64) [ATOMIC]
            global_atomic_swap_b64 65, global_atomic_add_u64 67, global_atomic_sub_u64 68, global_atomic_min_i64 69,
            global_atomic_min_u64 70, global_atomic_max_i64 71, global_atomic_max_u64 72, global_atomic_and_b64 73,
            global_atomic_or_b64 74, global_atomic_xor_b64 75, global_atomic_inc_u64 76, global_atomic_dec_u64 77;
        (B128 -> B64) [ATOMIC] global_atomic_cmpswap_b64 66;
    }
    Scratch (B32 B32) [READS_EXEC] {
        (-> B32) [LOAD]
            scratch_load_u8 16, scratch_load_i8 17, scratch_load_u16 18, scratch_load_i16 19, scratch_load_b32 20;
        (-> B64) [LOAD] scratch_load_b64 21;
        (-> B96) [LOAD] scratch_load_b96 22;
        (-> B128) [LOAD] scratch_load_b128 23;
        (B32 ->) [STORE]
            scratch_store_b8 24, scratch_store_b16 25, scratch_store_b32 26, scratch_store_d16_hi_b8 36,
            scratch_store_d16_hi_b16 37;
        (B64 ->) [STORE] scratch_store_b64 27;
        (B96 ->) [STORE] scratch_store_b96 28;
        (B128 ->) [STORE] scratch_store_b128 29;
        (-> B16) [LOAD]
            scratch_load_d16_u8 30, scratch_load_d16_i8 31, scratch_load_d16_b16 32, scratch_load_d16_hi_u8 33,
            scratch_load_d16_hi_i8 34, scratch_load_d16_hi_b16 35;
    }
    Flat (B64 None) [READS_EXEC] {
        (-> B32) [LOAD] flat_load_u8 16, flat_load_i8 17, flat_load_u16 18, flat_load_i16 19, flat_load_b32 20;
        (-> B64) [LOAD] flat_load_b64 21;
        (-> B96) [LOAD] flat_load_b96 22;
        (-> B128) [LOAD] flat_load_b128 23;
        (B32 ->) [STORE] flat_store_b8 24, flat_store_b16 25, flat_store_b32 26;
        (B64 ->) [STORE] flat_store_b64 27;
        (B96 ->) [STORE] flat_store_b96 28;
        (B128 ->) [STORE] flat_store_b128 29;
    }
    Mimg () [READS_EXEC] {
        (B256 None None Varying -> Varying) [LOAD] image_load 0, image_load_mip 1, image_get_resinfo 23;
        (B256 None Varying Varying ->) [STORE] image_store 6, image_store_mip 7;
        (B256 None Varying Varying -> Varying) [ATOMIC]
            image_atomic_swap 10, image_atomic_cmpswap 11, image_atomic_add 12, image_atomic_sub 13,
            image_atomic_smin 14, image_atomic_umin 15, image_atomic_smax 16, image_atomic_umax 17, image_atomic_and 18,
            image_atomic_or 19, image_atomic_xor 20, image_atomic_inc 21, image_atomic_dec 22;
        (B256 None None Varying -> Varying) [LOAD SAMPLER GATHER] image_msaa_load 24;
        (B128 None None Varying -> Varying) [LOAD BVH] image_bvh_intersect_ray 25, image_bvh64_intersect_ray 26;
        (B256 B128 None Varying -> Varying) [LOAD SAMPLER]
            image_sample 27, image_sample_d 28, image_sample_l 29, image_sample_b 30, image_sample_lz 31,
            image_sample_c 32, image_sample_c_d 33, image_sample_c_l 34, image_sample_c_b 35, image_sample_c_lz 36,
            image_sample_o 37, image_sample_d_o 38, image_sample_l_o 39, image_sample_b_o 40, image_sample_lz_o 41,
            image_sample_c_o 42, image_sample_c_d_o 43, image_sample_c_l_o 44, image_sample_c_b_o 45,
            image_sample_c_lz_o 46, image_get_lod 56, image_sample_d_g16 57, image_sample_c_d_g16 58,
            image_sample_d_o_g16 59, image_sample_c_d_o_g16 60, image_sample_cl 64, image_sample_d_cl 65,
            image_sample_b_cl 66, image_sample_c_cl 67, image_sample_c_d_cl 68, image_sample_c_b_cl 69,
            image_sample_cl_o 70, image_sample_d_cl_o 71, image_sample_b_cl_o 72, image_sample_c_cl_o 73,
            image_sample_c_d_cl_o 74, image_sample_c_b_cl_o 75, image_sample_c_d_cl_g16 84, image_sample_d_cl_o_g16 85,
            image_sample_c_d_cl_o_g16 86, image_sample_d_cl_g16 95;
        (B256 B128 None Varying -> Varying) [LOAD SAMPLER GATHER]
            image_gather4 47, image_gather4_l 48, image_gather4_b 49, image_gather4_lz 50, image_gather4_c 51,
            image_gather4_c_lz 52, image_gather4_o 53, image_gather4_lz_o 54, image_gather4_c_lz_o 55,
            image_gather4_cl 96, image_gather4_b_cl 97, image_gather4_c_cl 98, image_gather4_c_l 99,
            image_gather4_c_b 100, image_gather4_c_b_cl 101;
    }
    Exp () [READS_EXEC] {
        (B32 B32 B32 B32 ->) [] exp 0;
    }
}
