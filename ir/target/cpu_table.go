package target

const (
	gfx8Features  = FP64 | FlatInsts | Insts16
	gfx9Features  = gfx8Features | Packed16 | GlobalInsts | FastFMA
	gfx11Features = gfx9Features | Wave32 | PackedIDs | FlatScratch
)

// The families that the rows of the table start from.
var (
	baseline = gcn(GFX6, 0, 104).sharing(32 << 10)
	gfx6     = baseline.with(FP64 | MadF32 | FractBug)
	gfx7     = gcn(GFX7, FP64|MadF32|FlatInsts, 104)
	gfx8     = gcn(GFX8, gfx8Features|MadF32, 102)
	gfx9     = gcn(GFX9, gfx9Features|MadF32, 102)
	cdna     = gcn(GFX9, gfx9Features|AccRegisters|AlignedVGPRs|PackedF32|PackedIDs|SRAMECC, 102).file(512, 8).giving(512).holding(8)
	rdna1    = rdna(GFX10, gfx9Features|Wave32|MadF32).file(1024, 8).holding(20)
	rdna2    = rdna(GFX10, gfx9Features|Wave32)
	rdna3    = rdna(GFX11, gfx11Features)
	rdna4    = rdna(GFX12, gfx11Features|ScalarBytes)
	gfx125   = rdna4.with(AlignedVGPRs | PackedF32).without(WGPs).giving(1024).sharing(320 << 10)
)

var cpus = []*CPU{
	terascale(R6xx, 64).named("r600"),
	terascale(R6xx, 32).named("r630"),
	terascale(R6xx, 16).named("rs880"),
	terascale(R6xx, 64).named("rv670"),
	terascale(R7xx, 32).named("rv710"),
	terascale(R7xx, 32).named("rv730"),
	terascale(R7xx, 64).named("rv770"),
	terascale(Evergreen, 32).named("cedar"),
	terascale(Evergreen, 64).named("redwood"),
	terascale(Evergreen, 64).named("sumo"),
	terascale(Evergreen, 64).named("juniper"),
	terascale(Evergreen, 64).named("cypress"),
	terascale(NorthernIslands, 64).named("barts"),
	terascale(NorthernIslands, 64).named("turks"),
	terascale(NorthernIslands, 64).named("caicos"),
	terascale(NorthernIslands, 64).named("cayman"),
	baseline.named("generic"),
	baseline.with(FlatInsts).named("generic-hsa"),
	gfx6.with(FastFMA).named("gfx600", "tahiti"),
	gfx6.named("gfx601", "pitcairn", "verde"),
	gfx6.named("gfx602", "hainan", "oland"),
	gfx7.named("gfx700", "kaveri"),
	gfx7.with(FastFMA).named("gfx701", "hawaii"),
	gfx7.with(FastFMA).named("gfx702"),
	gfx7.named("gfx703", "kabini", "mullins"),
	gfx7.named("gfx704", "bonaire"),
	gfx7.named("gfx705"),
	gfx8.with(FastFMA).named("gfx801", "carrizo"),
	gfx8.fixing(96).named("gfx802", "iceland", "tonga"),
	gfx8.named("gfx803", "fiji", "polaris10", "polaris11"),
	gfx8.fixing(96).named("gfx805", "tongapro"),
	gfx8.named("gfx810", "stoney"),
	gfx9.named("gfx900"),
	gfx9.named("gfx902"),
	gfx9.named("gfx904"),
	gfx9.with(SRAMECC).named("gfx906"),
	gfx9.with(AccRegisters | SRAMECC).named("gfx908"),
	gfx9.named("gfx909"),
	cdna.with(MadF32).named("gfx90a"),
	gfx9.named("gfx90c"),
	gfx9.named("gfx9-generic"),
	cdna.with(FlatScratch).named("gfx942"),
	cdna.with(FlatScratch).sharing(160 << 10).named("gfx950"),
	cdna.with(FlatScratch).named("gfx9-4-generic"),
	rdna1.named("gfx1010"),
	rdna1.named("gfx1011"),
	rdna1.named("gfx1012"),
	rdna1.named("gfx1013"),
	rdna1.named("gfx10-1-generic"),
	rdna2.named("gfx1030"),
	rdna2.named("gfx1031"),
	rdna2.named("gfx1032"),
	rdna2.named("gfx1033"),
	rdna2.named("gfx1034"),
	rdna2.named("gfx1035"),
	rdna2.named("gfx1036"),
	rdna2.named("gfx10-3-generic"),
	rdna3.largeFile().named("gfx1100"),
	rdna3.largeFile().named("gfx1101"),
	rdna3.named("gfx1102"),
	rdna3.named("gfx1103"),
	rdna3.named("gfx1150"),
	rdna3.largeFile().named("gfx1151"),
	rdna3.named("gfx1152"),
	rdna3.named("gfx1153"),
	rdna3.named("gfx11-generic"),
	rdna4.largeFile().named("gfx1200"),
	rdna4.largeFile().named("gfx1201"),
	rdna4.largeFile().named("gfx12-generic"),
	gfx125.named("gfx1250"),
	gfx125.named("gfx1251"),
}

// family is a CPU without its name.
type family CPU

func terascale(generation Generation, waveSize int) family {
	f := family{Generation: generation, WaveSize: waveSize, MaxWaves: 10, VGPRs: 128, WaveVGPRs: 128, VGPRFile: 256, VGPRGranule: 1}
	if generation >= Evergreen {
		f.LDSBytes = 32 << 10
	}
	return f
}

func gcn(generation Generation, features Features, sgprs int) family {
	return family{Generation: generation, Features: features, WaveSize: 64, MaxWaves: 10,
		VGPRs: 256, WaveVGPRs: 256, VGPRFile: 256, VGPRGranule: 4, SGPRs: sgprs}.sharing(64 << 10)
}

func rdna(generation Generation, features Features) family {
	f := gcn(generation, features|WGPs, 106).file(1024, 16).holding(16)
	f.WaveSize = 32
	f.Unit.Barriers *= 2
	f.Unit.LDSBytes *= 2
	return f
}

func (f family) with(features Features) family    { f.Features |= features; return f }
func (f family) holding(waves int) family         { f.MaxWaves = waves; return f }
func (f family) without(features Features) family { f.Features &^= features; return f }
func (f family) giving(vgprs int) family          { f.WaveVGPRs = vgprs; return f }
func (f family) fixing(sgprs int) family          { f.FixedSGPRs = sgprs; return f }
func (f family) largeFile() family                { return f.file(1536, 24) }

// sharing gives the family a compute unit, all of whose LDS one work-group can use.
func (f family) sharing(ldsBytes int) family {
	f.LDSBytes, f.Unit = ldsBytes, Unit{SIMDs: 4, Barriers: 16, LDSBytes: ldsBytes}
	return f
}

func (f family) file(vgprs, granule int) family {
	f.VGPRFile, f.VGPRGranule = vgprs, granule
	return f
}

func (f family) named(name string, aliases ...string) *CPU {
	f.Name, f.aliases = name, aliases
	return (*CPU)(&f)
}
