package kernel

import "lemango/gonative/feature"

func init() {
	operators["Tanimoto"] = func() *Kernel { return Tanimoto(New(feature.NewWeisfeilerLeman())) }
}

// Tanimoto is Σ min / Σ max over the raw counts of base, and 0 if both graphs have
// none. The counts of a sum are those of its parts, side by side, times their weights.
func Tanimoto(base *Kernel) *Kernel {
	return &Kernel{name: "Tanimoto", operator: &tanimoto{}, form: overBase, parts: []*Kernel{base}, normalize: true}
}

// tanimoto is both the operator and the rule. Its part is Σ min, and
// Σ max = Σ counts + Σ counts' − Σ min. Normalising it changes nothing.
type tanimoto struct{ fixed }

func (o *tanimoto) parameters() any { return o }

func (*tanimoto) Check() error { return nil }

func (o *tanimoto) build(k *Kernel, parts []node) (node, error) {
	overlap, err := parts[0].overlap()
	if err != nil {
		return nil, asBase(err, k.name)
	}
	return &composite{opaque(k.name), o, []node{overlap}}, nil
}

func (*tanimoto) usesDiagonals() bool { return true }

func (*tanimoto) combine(parts []partRow) {
	row, own := parts[0].Cross, parts[0].Own
	if own == 0 { // then the row is all zeros already
		return
	}
	for j, other := range parts[0].Others[:len(row)] {
		row[j] /= own + other - row[j]
	}
}

// slopes gives each feature its min over Σ max.
func (*tanimoto) slopes(_, to, slopes []partEntry) {
	if k := to[0]; k.Own > 0 {
		slopes[0].Cross = 1 / (k.Own + k.Other - k.Cross)
	}
}
