//go:build cgo

package cli

// hasEngine tells whether this build has the local engine, which needs cgo.
const hasEngine = true
