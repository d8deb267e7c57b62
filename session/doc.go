// Package session is the debugger without a screen: a cursor on the timelines of
// an input, and the commands that move it and ask about it.
//
// Whatever changes a [Session] is a command line given to [Session.Do], whether
// it was typed, bound to a key or read from a script. So a transcript of those
// lines is the whole of a session. Panes read plain data from [Session.View].
package session
