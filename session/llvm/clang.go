package llvm

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/target"
	"wavestep/session/llvm/internal/tool"
	"wavestep/session/symbol"
)

// languages gives clang's arguments for each ending of a file's name. The last takes the CPU.
var languages = map[string][]string{
	".cl":  {"-x", "cl", "--target=" + defaultTriple, "-mcpu="},
	".hip": {"-x", "hip", "--cuda-device-only", "--offload-arch="},
}

func languageOf(path string) []string { return languages[strings.ToLower(filepath.Ext(path))] }

// Note tells the user something that is no error.
func (o Options) Note(text string) {
	if o.Notify != nil {
		o.Notify(text)
	}
}

// frontEnd compiles a source file to optimised IR with line numbers.
func (o Options) frontEnd(ctx context.Context, path string) (string, error) {
	if err := checkOutputs(o.ClangArgs, path); err != nil {
		return "", err
	}
	clang, err := o.program(ctx, "clang")
	if err != nil {
		return "", err
	}
	cpu, chosen := target.DefaultCPU, cmp.Or(o.Config.Options.Retarget, o.Config.Options.CPU)
	if chosen != nil {
		cpu = chosen.Name
	}
	args := append([]string{"-O2", "-gline-tables-only", "-fno-discard-value-names", "-S", "-emit-llvm", "-o", "-"}, languageOf(path)...)
	args[len(args)-1] += cpu
	if strings.ContainsAny(path[:1], "-@") { // clang would take it for an option, or for a file of options
		path = "./" + path
	}
	args = append(append(args, o.ClangArgs...), path)
	text, err := clang.Output(ctx, "", args...)
	if err != nil && (lacks(err, "device library") || lacks(err, "HIP runtime")) {
		text, err = o.withoutROCm(ctx, clang, cpu, args)
	}
	if chosen == nil && !strings.Contains(strings.Join(o.ClangArgs, " "), cpu) { // The IR must not pass an assumption off as a fact.
		text = strings.ReplaceAll(text, ` "target-cpu"="`+cpu+`"`, "")
	}
	return text, err
}

func lacks(failure error, part string) bool {
	return strings.Contains(strings.ReplaceAll(failure.Error(), "ROCm ", ""), "cannot find "+part)
}

var declaration = lazy.MustCompile(`(?m)^declare [^@\n]*@([\w.$]+)`)

// withoutROCm compiles where clang does not find all of ROCm by itself.
func (o Options) withoutROCm(ctx context.Context, clang tool.Program, cpu string, args []string) (string, error) {
	if slices.ContainsFunc(o.ClangArgs, func(arg string) bool { return strings.HasPrefix(arg, "--rocm-") || strings.HasPrefix(arg, "--hip-") }) {
		return clang.Output(ctx, "", args...) // the user has said where it is
	}
	libraries, absence := findLibraries(libraryPatterns(clang), cpu)
	args = append(libraries, args...)
	text, err := clang.Output(ctx, "", args...)
	if err != nil && lacks(err, "HIP runtime") {
		text, err = o.withOwnHeader(ctx, clang, args)
	}
	for _, m := range declaration.FindAllStringSubmatch(text, -1) {
		if absence != "" && !strings.HasPrefix(m[1], "llvm.") {
			o.Note(fmt.Sprintf("%s, so calls such as that of %s are unresolved; install rocm-device-libs from ROCm, Debian or conda-forge, or give --clang=--rocm-device-lib-path=DIR",
				absence, symbol.Short(m[1])))
			break
		}
	}
	return text, err
}

// libraryPatterns lists where device libraries may be: what the environment names, beside clang, and then ROCm's and the distribution's own.
func libraryPatterns(clang tool.Program) (patterns []string) {
	own, _ := filepath.EvalSymlinks(string(clang)) // it has just run
	for _, prefix := range []string{os.Getenv("ROCM_PATH"), os.Getenv("CONDA_PREFIX"), filepath.Dir(filepath.Dir(own)), "/opt/rocm", "/opt/rocm-*", "/usr"} {
		for _, within := range []string{"", "lib", "lib64", "lib/*-linux-gnu", "lib*/clang/*", "lib*/clang/*/lib", "lib/llvm*/lib/clang/*", "lib*/llvm*/lib/clang/*/lib", "lib64/rocm/llvm/lib/clang/*"} {
			if prefix != "" {
				patterns = append(patterns, filepath.Join(prefix, within, "amdgcn", "bitcode"))
			}
		}
	}
	return patterns
}

// findLibraries returns clang's arguments for the first device libraries that know a CPU. If none do, it says so.
func findLibraries(patterns []string, cpu string) (args []string, absence string) {
	absence = "no device libraries were found"
	for _, pattern := range patterns {
		dirs, _ := filepath.Glob(pattern) // a prefix that is no valid pattern matches nothing
		for _, dir := range slices.Backward(dirs) {
			has := func(name string) bool {
				_, err := os.Stat(filepath.Join(dir, name+".bc"))
				return err == nil
			}
			switch path := "--rocm-device-lib-path=" + dir; {
			case !has("ocml"):
			case !has("oclc_isa_version_" + strings.TrimPrefix(cpu, "gfx")):
				absence = fmt.Sprintf("the device libraries in %s are too old for %s", dir, cpu)
			case has("oclc_abi_version_500") && !has("oclc_abi_version_600"):
				return []string{path, "-mcode-object-version=5"}, ""
			default:
				return []string{path}, ""
			}
		}
	}
	return []string{"-nogpulib"}, absence
}

//go:embed hip_runtime.h
var hipRuntime []byte

// withOwnHeader compiles HIP with a header of ours in place of the runtime's. A source that gets by
// with none, because it declares what it needs, must not meet ours.
func (o Options) withOwnHeader(ctx context.Context, clang tool.Program, args []string) (text string, err error) {
	args = append([]string{"-nogpuinc"}, args...)
	if text, err := clang.Output(ctx, "", args...); err == nil {
		return text, nil
	}
	dir, err := os.MkdirTemp("", "wavestep-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the system clears what is left
	header := filepath.Join(dir, "hip", "hip_runtime.h")
	if err := errors.Join(os.Mkdir(filepath.Dir(header), 0o700), os.WriteFile(header, hipRuntime, 0o600)); err != nil {
		return "", err
	}
	const standIn = "HIP's headers were not found, so wavestep's own stood in, which has only the basics of device code"
	text, err = clang.Output(ctx, "", append([]string{"-isystem", dir, "-include", header, "-ffile-prefix-map=" + dir + "=wavestep"}, args...)...)
	if err != nil {
		return "", fmt.Errorf("%w\n%s; install HIP, or give --clang=--rocm-path=DIR", err, standIn)
	}
	o.Note(standIn)
	return text, nil
}
