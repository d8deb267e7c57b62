package pipeline

// Extended returns a pipeline for the input followed by more text, with the same
// configuration and the same decisions skipped.
func (p *Pipeline) Extended(text string) (*Pipeline, error) {
	return (&Pipeline{input: Input{p.input.Name, p.input.Text + "\n" + text}, skips: p.skips}).With(p.config)
}
