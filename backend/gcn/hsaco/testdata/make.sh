#!/bin/sh
# Makes the binary files here from kernels.hip, with LLVM 22's programs on PATH.
set -e
for cpu in gfx900 gfx1100; do
	clang -x hip --cuda-device-only --offload-arch=$cpu -nogpulib -nogpuinc -O2 -gline-tables-only -fdebug-compilation-dir=. \
		-cuid=demo -fno-ident -S kernels.hip -o $cpu.s
	llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$cpu -filetype=obj $cpu.s -o $cpu.o
	ld.lld -shared -z max-page-size=256 -z norelro $cpu.o -o $cpu.hsaco
done
bundle() {
	clang-offload-bundler --type=o --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx900,hipv4-amdgcn-amd-amdhsa--gfx1100 \
		--input=/dev/null --input=gfx900.hsaco --input=gfx1100.hsaco "$@"
}
bundle --compress --output=compressed.hipfb
llvm-objdump -d gfx900.hsaco >gfx900.txt
rm gfx1100.s gfx1100.o gfx1100.hsaco
chmod -x gfx900.hsaco
