package ir

import "strings"

// AttrSyntax says what follows an attribute's keyword.
type AttrSyntax uint8

// The forms of attribute.
const (
	NoAttr       AttrSyntax = iota
	BareAttr                // nounwind
	RetiredAttr             // argmemonly, which is read as something else
	TypeAttr                // byval(i32)
	AlignAttr               // align 4, alignstack(4); in a group, align=4
	CountAttr               // dereferenceable(8)
	SpelledAttr             // memory(argmem: read)
	OptionalAttr            // uwtable, uwtable(sync)
)

// AttrPlaces is a set of places where an attribute can stand.
type AttrPlaces uint8

// The places. OnFunction stands for calls, variables and groups too.
const (
	OnFunction AttrPlaces = 1 << iota
	OnParam
	OnResult
)

type attrGrammar struct {
	syntax AttrSyntax
	places AttrPlaces
}

var attrGrammars = func() map[AttrKey]attrGrammar {
	const onValue = OnParam | OnResult
	table := map[AttrKey]attrGrammar{}
	for grammar, keys := range map[attrGrammar]string{
		{BareAttr, OnFunction}: `alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete
			disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize
			mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate
			noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds
			nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize
			presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress
			sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking
			sanitize_thread sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq
			sspstrong strictfp willreturn`,
		{BareAttr, OnFunction | OnParam}: "nofree readnone readonly writeonly",
		{BareAttr, OnParam}: `allocalign allocptr dead_on_return dead_on_unwind immarg nest returned swiftasync
			swifterror swiftself writable`,
		{BareAttr, onValue}:               "inreg noalias noext nonnull noundef signext zeroext",
		{RetiredAttr, OnFunction}:         "argmemonly inaccessiblemem_or_argmemonly inaccessiblememonly",
		{RetiredAttr, OnParam}:            "nocapture",
		{TypeAttr, OnParam}:               "byref byval elementtype inalloca sret",
		{TypeAttr, OnFunction | OnParam}:  "preallocated",
		{AlignAttr, OnFunction | onValue}: "align alignstack",
		{CountAttr, onValue}:              "dereferenceable dereferenceable_or_null",
		{SpelledAttr, OnFunction}:         "allockind allocsize memory vscale_range",
		{SpelledAttr, OnParam}:            "captures initializes",
		{SpelledAttr, onValue}:            "nofpclass range",
		{OptionalAttr, OnFunction}:        "uwtable",
	} {
		for key := range strings.FieldsSeq(keys) {
			table[AttrKey(key)] = grammar
		}
	}
	return table
}()

// Grammar returns how the attribute with a keyword is written, and where.
func (key AttrKey) Grammar() (AttrSyntax, AttrPlaces) {
	grammar := attrGrammars[key]
	return grammar.syntax, grammar.places
}
