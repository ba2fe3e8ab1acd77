// Package gnn trains graph neural networks: the k-GNNs of chapter 4 of Morris,
// "Learning with Graphs: Kernel and Neural Approaches" (2019), the networks that
// it compares them with, and GIN. Each is one file; see architecture.go.
//
// Nothing in a network couples the graphs of a batch, so each graph goes forward
// and backward alone, in float32, while its activations are in cache.
package gnn

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/refine"
)

// Config describes a network and its training. Start from [Defaults] or [DefaultsOf].
type Config struct {
	// Architecture is "gin", "dgcnn", "dcnn", "patchy-san", "mpnn", "dtnn", or empty for a k-GNN.
	Architecture string `json:"architecture"`
	// Orders lists the sizes of a k-GNN's vertex sets, in increasing order; 1 is the vertices.
	Orders    []int `json:"orders"`
	Width     int   `json:"width"`
	Layers    int   `json:"n_layers"`     // on vertices
	SetLayers int   `json:"n_set_layers"` // on each higher order
	// Neighbors is "local", or "global" for both kinds under separate weights (§4.4).
	Neighbors string `json:"neighbors"`
	// Hierarchy says which learnt features join a set's type as its input: those of
	// its "vertices" (§4.5.3), those of its "subsets" of one vertex less (§4.4.1), or "none".
	Hierarchy string `json:"hierarchy"`
	// Sets is "all", "connected", or "auto" for all pairs and the connected larger sets.
	Sets string `json:"sets"`
	// MaxSets, if positive, caps the sets per graph and order by sampling.
	MaxSets int `json:"max_sets"`
	// Aggregation is "mean" or "sum", over a set's neighbours and members. Vertices always sum.
	Aggregation string `json:"aggregation"`
	// Pooling is "mean" or "sum" over a graph's sets, or "scaled": the sum over the
	// training graphs' mean number of sets, which shows size at the magnitude of a mean.
	Pooling string  `json:"pooling"`
	Dropout float64 `json:"dropout"`
	// Radial is the number of Gaussians through which a length enters; see [Bases].
	Radial int `json:"n_radial"`
	// Coordinates says how many of the last vertex attributes are a position. With
	// Radial they enter only as distances, so that rotating a graph changes nothing.
	// Without them, an edge's last attribute is taken for its length.
	Coordinates int `json:"n_coordinates"`
	// LinearStart lets a regressor learn what a linear fit to the counts of vertex
	// labels leaves over, for each target where the validation graphs favour that.
	LinearStart bool `json:"linear_start"`

	// Loss is the "absolute" or the "squared" error, for regression.
	Loss      string  `json:"loss"`
	Epochs    int     `json:"epochs"`
	BatchSize int     `json:"batch_size"`
	Rate      float64 `json:"learning_rate"`
	// After Patience epochs without a better validation loss, the rate is
	// multiplied by Decay, down to MinRate. After StopAfter, if positive, training ends.
	Decay      float64 `json:"decay"`
	Patience   int     `json:"patience"`
	MinRate    float64 `json:"min_learning_rate"`
	StopAfter  int     `json:"n_iter_no_change"`
	Validation float64 `json:"validation_fraction"`
	// CosineDecay replaces that schedule: the rate rises over the first steps,
	// and then falls along half a cosine to MinRate at the end of the last epoch.
	CosineDecay bool `json:"cosine_decay"`
	// WeightDecay shrinks all weights but the biases by Rate times so much a step, as in AdamW.
	WeightDecay float64 `json:"weight_decay"`
	// Average makes an epoch's weights, which are validated and kept, the mean over
	// its last steps. That removes most of the noise that single batches leave.
	Average bool `json:"average"`
	// HeadOnly leaves the graph layers at their random weights: the thesis's "no tuning".
	HeadOnly bool   `json:"head_only"`
	Seed     uint64 `json:"random_state"`

	NodeLabels graph.NodeLabeling `json:"node_labels"`
	EdgeLabels bool               `json:"edge_labels"`
}

// Defaults returns the 1-2-3-GNN for classification.
func Defaults() Config {
	return Config{
		Orders: []int{1, 2, 3}, Width: 64, Layers: 3, SetLayers: 2,
		Neighbors: "local", Hierarchy: "vertices", Sets: "auto", Aggregation: "mean", Pooling: "scaled", Dropout: 0.5,
		Loss: "absolute", Epochs: 100, BatchSize: 32, Rate: 0.001, Decay: 0.7, Patience: 5, MinRate: 1e-5, Validation: 0.1,
		Radial: 16, Average: true, EdgeLabels: true,
	}
}

// RegressionDefaults returns the 1-2-3-GNN for regression.
func RegressionDefaults() Config { return DefaultsOf("", true) }

// DefaultsOf returns an architecture as its paper sizes it. Regression has no dropout, and a linear start.
func DefaultsOf(architecture string, regression bool) Config {
	c := Defaults()
	c.Architecture = architecture
	if a, known := architectures[architecture]; known && a.defaults != nil {
		c.Orders = []int{1}
		a.defaults(&c)
	}
	if regression {
		c.Dropout, c.LinearStart = 0, true
	}
	return c
}

func (c *Config) labeling() graph.Labeling {
	return graph.Labeling{Nodes: c.NodeLabels, IgnoreEdges: !c.EdgeLabels}
}

// Check reports the parameters that are out of range.
func (c *Config) Check() error {
	var errs []error
	need := func(ok bool, name, want string, got any) {
		if !ok {
			errs = append(errs, fmt.Errorf("%s must be %s, not %v", name, want, got))
		}
	}
	between := func(name string, value, least, most int) {
		need(value >= least && value <= most, name, fmt.Sprintf("between %d and %d", least, most), value)
	}
	choice := func(name, value string, choices ...string) {
		need(slices.Contains(choices, value), name, fmt.Sprintf("one of %q", choices), fmt.Sprintf("%q", value))
	}
	if c.Architecture != "" {
		choice("architecture", c.Architecture, slices.Sorted(maps.Keys(architectures))[1:]...)
		_, known := architectures[c.Architecture]
		need(!known || slices.Equal(c.Orders, []int{1}), "orders", "[1] for "+c.Architecture, c.Orders)
	}
	ordered := len(c.Orders) > 0
	for i, k := range c.Orders {
		ordered = ordered && k >= 1 && k <= refine.MaxK && (i == 0 || k > c.Orders[i-1])
		need(c.Hierarchy != "subsets" || i == 0 || k == c.Orders[i-1]+1, "orders", `consecutive for hierarchy="subsets"`, c.Orders)
	}
	need(ordered, "orders", fmt.Sprintf("increasing integers between 1 and %d", refine.MaxK), c.Orders)
	between("width", c.Width, 1, 1<<16)
	between("n_layers", c.Layers, 1, 1000)
	between("n_set_layers", c.SetLayers, 1, 1000)
	choice("neighbors", c.Neighbors, "local", "global")
	choice("hierarchy", c.Hierarchy, "vertices", "subsets", "none")
	choice("sets", c.Sets, "auto", "all", "connected")
	between("max_sets", c.MaxSets, 0, math.MaxInt32)
	choice("aggregation", c.Aggregation, "mean", "sum")
	choice("pooling", c.Pooling, "mean", "sum", "scaled")
	need(c.Dropout >= 0 && c.Dropout < 1, "dropout", "at least 0 and below 1", c.Dropout)
	between("n_radial", c.Radial, 0, 1000)
	between("n_coordinates", c.Coordinates, 0, 1000)
	need(c.WeightDecay >= 0 && c.WeightDecay*c.Rate < 1, "weight_decay", "at least 0 and below 1 / learning_rate", c.WeightDecay)
	choice("loss", c.Loss, "absolute", "squared")
	between("epochs", c.Epochs, 1, math.MaxInt32)
	between("batch_size", c.BatchSize, 1, math.MaxInt32)
	need(c.Rate > 0, "learning_rate", "positive", c.Rate)
	need(c.Decay > 0 && c.Decay <= 1, "decay", "above 0 and at most 1", c.Decay)
	between("patience", c.Patience, 1, math.MaxInt32)
	need(c.MinRate >= 0, "min_learning_rate", "at least 0", c.MinRate)
	between("n_iter_no_change", c.StopAfter, 0, math.MaxInt32)
	need(c.Validation >= 0 && c.Validation < 1, "validation_fraction", "at least 0 and below 1", c.Validation)
	return errors.Join(errs...)
}
