package kernel

import (
	"cmp"

	"lemango/gonative/feature"
	"lemango/gonative/internal/check"
)

func init() { operators["WassersteinWL"] = func() *Kernel { return WassersteinWL(3, 1) } }

// WassersteinWL is the kernel of Togninalli, Ghisu, Llinares-López, Rieck and
// Borgwardt (2019) on labels: exp(−gamma·D), where D is the cost of the best
// transport between two graphs' vertices, and two vertices are as far apart as the
// share of the rounds 0 to rounds in which 1-WL colours them differently.
//
// Colours that differ once stay so. The distance is therefore that of a tree, on
// which transport has a closed form: with p and p' the frequencies of all colours,
//
//	D = ‖p − p'‖₁ / (2·(rounds + 1)).
//
// And ‖p − p'‖₁ is the squared distance under the kernel Σ min(p, p'), so this is
// a Gaussian over that kernel, and takes the time of [feature.OptimalAssignment].
func WassersteinWL(rounds int, gamma float64) *Kernel {
	return &Kernel{name: "WassersteinWL", operator: &wasserstein{Rounds: rounds, Gamma: gamma}, normalize: true}
}

type wasserstein struct {
	fixed
	Rounds int     `json:"n_iter"`
	Gamma  float64 `json:"gamma"`
}

func (o *wasserstein) parameters() any { return o }

func (o *wasserstein) Check() error {
	return cmp.Or(check.Rounds(o.Rounds), check.Positive("gamma", o.Gamma))
}

func (o *wasserstein) build(k *Kernel, _ []node) (node, error) {
	frequencies := &feature.ColorFrequencies{WeisfeilerLeman: feature.WeisfeilerLeman{Rounds: o.Rounds}}
	overlap, err := newCounts(k, frequencies, k.labeling).overlap()
	gaussian := radial{gamma: o.Gamma / float64(2*(o.Rounds+1)), power: 2}
	return &composite{opaque(k.name), gaussian, []node{overlap}}, err
}
