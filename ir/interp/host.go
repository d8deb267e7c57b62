package interp

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"wavestep/ir"
	"wavestep/ir/target"
)

// A kernel prints through the host, in one of two ways. With hostcalls it sends a message in
// packets, and waits for an answer to each. With a printf buffer it leaves records, to be read
// when it has ended. The device library reaches both through hidden arguments, and its code may
// be inlined, so both lie in memory as the runtime has them. IR that lacks the library calls
// the same services by name: see host_library.go.

// maxOutput bounds the bytes that a run prints, and those of its unfinished messages.
const maxOutput = 4 << 20

type host struct {
	output    []byte
	records   *object // the printf buffer, if the module has formats
	hostcalls *object
	messages  map[uint64][]byte // that have not ended, by ID
	begun     uint64            // messages
	pending   int               // their bytes
}

var le = binary.LittleEndian

// Offsets in the hidden arguments, in the printf buffer, and in the hostcall buffer with its packets.
const (
	hiddenServiceV4 = 24
	hiddenPrintf    = 72
	hiddenHostcall  = 80

	recordsUsed  = 0
	recordsRoom  = 4
	recordsStart = 8
	// recordsSlack keeps the buffer from filling up unnoticed.
	recordsSlack = 64 << 10

	hostHeaders  = 0
	hostPayloads = 8
	hostDoorbell = 16
	hostFree     = 24
	hostReady    = 32
	hostMask     = 40
	hostSignal   = 64
	hostPackets  = 128

	packetNext    = 0
	packetLanes   = 8
	packetService = 16
	packetControl = 20
	headerSize    = 24
	slotSize      = 64
	packets       = 32 // one for each wave of a work-group
	payloadsStart = hostPackets + packets*headerSize

	printfService = 2
)

func (r *run) mapHost(kernel *ir.Global) {
	layout := target.ABIOf(r.module).Hidden()
	if r.r600 || r.options.External || layout == target.HiddenGrid {
		return
	}
	offer := func(name string, size, offset int) *object {
		if layout == target.HiddenV4 {
			offset = hiddenServiceV4
		}
		o := r.mapBuffer(name, 0, make([]byte, size), true)
		o.ofHost = true
		r.kernarg.store(int(r.dispatch.Hidden-r.dispatch.Kernarg)+offset, 64, o.pointer(placed))
		return o
	}
	switch {
	case len(r.module.NamedNodes("llvm.printf.fmts")) > 0:
		r.host.records = offer("the printf buffer", maxOutput+recordsSlack, hiddenPrintf)
		le.PutUint32(r.host.records.Data[recordsRoom:], maxOutput+recordsSlack-recordsStart)
	case !kernel.Attrs.Has("amdgpu-no-hostcall-ptr"):
		o := offer("the hostcall buffer", payloadsStart+packets*maxLanes*slotSize, hiddenHostcall)
		// A stack is a packet's index under a tag, and zero if empty.
		for at, word := range map[int]uint64{hostHeaders: o.base + hostPackets, hostPayloads: o.base + payloadsStart,
			hostDoorbell: o.base + hostSignal, hostFree: 2*packets - 1, hostMask: packets - 1} {
			le.PutUint64(o.Data[at:], word)
		}
		for i := 1; i < packets; i++ {
			le.PutUint64(o.Data[hostPackets+i*headerSize+packetNext:], uint64(packets+i-1))
		}
		r.host.hostcalls = o
	}
}

func (h *host) print(text string) {
	if len(h.output)+len(text) > maxOutput {
		panic(tooMuchOutput())
	}
	h.output = append(h.output, text...)
}

func tooMuchOutput() halt {
	return unsupported("a kernel that prints more than the limit of %d bytes", maxOutput)
}

// serve answers the hostcalls that are ready. A wave sleeps while it waits for that.
func (w *wave) serve() {
	h := &w.run.host
	if h.hostcalls == nil {
		return
	}
	data := h.hostcalls.Data
	for ready, served := le.Uint64(data[hostReady:]), 0; ready != 0 && served < packets; served++ {
		index := int(ready % packets)
		header := data[hostPackets+index*headerSize:]
		if service := le.Uint32(header[packetService:]); service != printfService {
			panic(unsupported("a call to the host's service %d, such as malloc needs", service))
		}
		for lanes := le.Uint64(header[packetLanes:]); lanes != 0; lanes &= lanes - 1 {
			at := payloadsStart + (index*maxLanes+bits.TrailingZeros64(lanes))*slotSize
			descriptor := le.Uint64(data[at:])
			descriptor = w.message(descriptor, data[at+8:][:8*(descriptor>>descriptorWords&7)])
			h.hostcalls.store(at, 64, cell{bits: descriptor})
		}
		header[packetControl] &^= 1
		ready = le.Uint64(header[packetNext:])
	}
	le.PutUint64(data[hostReady:], 0)
}

// The fields of a message's descriptor.
const (
	descriptorBegins = 1 << 0
	descriptorEnds   = 1 << 1
	descriptorWords  = 5
	descriptorID     = 8
)

// message takes a part of a message, and returns the descriptor for the next. The first word of all names a stream.
func (w *wave) message(descriptor uint64, part []byte) uint64 {
	h, id := &w.run.host, descriptor>>descriptorID
	if h.messages == nil {
		h.messages = map[uint64][]byte{}
	}
	content, isOpen := h.messages[id]
	switch {
	case descriptor&descriptorBegins != 0:
		h.begun++
		id, content = h.begun, nil
	case !isOpen:
		panic(w.undefined(w.active[0], "a part of a message that has not begun"))
	}
	h.pending += len(part)
	if h.pending+len(h.messages) > maxOutput {
		panic(tooMuchOutput())
	}
	content = append(content, part...)
	h.messages[id] = content
	if descriptor&descriptorEnds != 0 {
		delete(h.messages, id)
		h.pending -= len(content)
		h.print(sprintWords(content[min(8, len(content)):]))
	}
	return id << descriptorID
}

// recordFormat is an entry of llvm.printf.fmts. OpenCL's has the size of each argument.
type recordFormat struct {
	text  string
	sizes []int
}

// recordFormats reads "ID:count:size:...:format", by ID. HIP's are "0:0:hash,format", by hash.
func (p *Program) recordFormats() (formats map[uint64]recordFormat, isHIP bool) {
	formats = map[uint64]recordFormat{}
	unescape := strings.NewReplacer(`\72`, ":", `\n`, "\n", `\r`, "\r", `\a`, "\a", `\b`, "\b", `\f`, "\f", `\v`, "\v")
	for _, node := range p.module.NamedNodes("llvm.printf.fmts") {
		rest := node.Text(0)
		field := func(end string, base int) (n uint64) {
			var text string
			text, rest, _ = strings.Cut(rest, end)
			n, _ = strconv.ParseUint(text, base, 64)
			return n
		}
		id, count := field(":", 10), field(":", 10)
		if id == 0 {
			hash := field(",", 16)
			formats[hash], isHIP = recordFormat{text: rest}, true
			continue
		}
		var sizes []int
		for ; count > 0 && rest != ""; count-- {
			sizes = append(sizes, int(min(field(":", 10), maxOutput)))
		}
		formats[id] = recordFormat{unescape.Replace(rest), sizes}
	}
	return formats, isHIP
}

// flushRecords prints what the printf buffer holds, up to a record that was never filled in.
func (r *run) flushRecords() {
	if r.host.records == nil {
		return
	}
	used := le.Uint32(r.host.records.Data[recordsUsed:])
	data := r.host.records.Data[recordsStart:][:min(used, maxOutput)]
	formats, isHIP := r.recordFormats()
	take := func(size int) []byte {
		taken := data[:min(size, len(data))]
		data = data[len(taken):]
		return taken
	}
	for len(data) >= 4 {
		control := le.Uint32(take(4))
		format, known := formats[uint64(control)]
		switch {
		case isHIP && control>>2 >= 12: // the size, over a bit for a constant format
			record := take(int(control>>2) - 4)
			if control&2 == 0 {
				r.host.print(sprintWords(record))
			} else if len(record) >= 8 {
				r.host.print(sprintf(formats[le.Uint64(record)].text, wordArguments(record[8:])))
			}
		case !isHIP && known:
			var args [][]byte
			for _, size := range format.sizes {
				args = append(args, take(size))
			}
			r.host.print(sprintf(format.text, listedArguments(args)))
		case control == 0:
			data = nil
		default:
			panic(halt{fmt.Errorf("the printf buffer has a record %#x, for which llvm.printf.fmts has no format", control)})
		}
	}
	if used > maxOutput {
		panic(tooMuchOutput())
	}
}
