// Package notebooks pins what the Go notebooks import, so that one download serves them all.
package notebooks

import (
	_ "github.com/janpfeifer/gonb/gonbui"
	_ "gonum.org/v1/plot"
	_ "gonum.org/v1/plot/palette"
	_ "gonum.org/v1/plot/plotter"
	_ "gonum.org/v1/plot/vg/vgimg"

	_ "lemango/gonative/dataset"
	_ "lemango/gonative/train"
)
