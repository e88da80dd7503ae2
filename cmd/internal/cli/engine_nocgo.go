//go:build !cgo

package cli

const hasEngine = false
