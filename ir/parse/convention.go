package parse

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/ir"
)

// conventions gives the calling conventions that have a keyword, by their number.
var conventions = [...]ir.CallConv{
	8: ir.FastConv, "coldcc", "ghccc",
	13: "anyregcc", "preserve_mostcc", "preserve_allcc", "swiftcc", "cxx_fast_tlscc", "tailcc", "cfguard_checkcc", "swifttailcc", "preserve_nonecc",
	64: "x86_stdcallcc", "x86_fastcallcc", "arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc", "msp430_intrcc", "x86_thiscallcc", "ptx_kernel", "ptx_device",
	75: "spir_func", ir.SPIRKernel, "intel_ocl_bicc", "x86_64_sysvcc", "win64cc", "x86_vectorcallcc", "hhvmcc", "hhvm_ccc", "x86_intrcc", "avr_intrcc", "avr_signalcc",
	87: "amdgpu_vs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs", ir.KernelConv, "x86_regcallcc", "amdgpu_hs",
	95: "amdgpu_ls", "amdgpu_es", "aarch64_vector_pcs", "aarch64_sve_vector_pcs",
	100: "amdgpu_gfx",
	102: "aarch64_sme_preservemost_from_x0", "aarch64_sme_preservemost_from_x2", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve", "m68k_rtdcc", "graalcc",
	110: "riscv_vector_cc", "aarch64_sme_preservemost_from_x1",
	124: "amdgpu_gfx_whole_wave", "cheriot_compartmentcallcc", "cheriot_compartmentcalleecc", "cheriot_librarycallcc",
}

func (p *parser) callConv() ir.CallConv {
	word := p.word()
	switch {
	case p.accept("ccc"):
	case strings.HasPrefix(word, "cc"):
		return p.numberedConv()
	case p.accept("riscv_vls_cc"):
		return ir.CallConv(word + p.optionalArgument())
	case len(word) >= len("ghccc") && slices.Contains(conventions[:], ir.CallConv(word)):
		p.next()
		return ir.CallConv(word)
	}
	return ir.DefaultConv
}

// numberedConv reads "cc 91" or "cc91".
func (p *parser) numberedConv() ir.CallConv {
	p.seek(p.tok.start + len("cc"))
	number := int(p.count("a calling convention", 1023))
	if number == 0 || number < len(conventions) && conventions[number] != "" {
		return conventions[number]
	}
	return ir.CallConv("cc" + strconv.Itoa(number))
}
