//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	libclc       = "/usr/lib/clc/amdgcn-amd-amdhsa.bc"
	kernelSource = "docs/tools/accuracy/kernels.cl"
)

func (m *meter) makeModule() (err error) {
	if m.module == "" {
		m.module = filepath.Join(m.scratch, "libclc.ll")
		_, err = work{{m.opt, "-S", libclc, "-o", m.module}}.run()
	}
	return err
}

// makeKernels builds a folder for each CPU, with a file for each level of optimisation.
func (m *meter) makeKernels() error {
	if m.kernels != "" {
		return nil
	}
	var folders []string
	var builds work
	for _, cpu := range []string{"gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"} {
		folder := filepath.Join(m.scratch, "kernels."+cpu)
		if err := os.Mkdir(folder, 0o777); err != nil {
			return err
		}
		folders = append(folders, folder)
		for _, level := range []string{"O0", "O1", "O2", "O3"} {
			builds = append(builds, []string{m.clang, "--target=amdgcn-amd-amdhsa", "-mcpu=" + cpu, "-nogpulib", "-cl-std=CL2.0", "-" + level,
				"-S", "-emit-llvm", kernelSource, "-o", filepath.Join(folder, level+".ll")})
		}
	}
	m.kernels = strings.Join(folders, ",")
	_, err := builds.run()
	return err
}
