package kernel_test

import (
	"testing"

	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
	"lemango/gonative/run"
)

func BenchmarkMatrix(b *testing.B) {
	for _, c := range []struct{ name, data, description string }{
		{"WL", "ENZYMES", `{"name": "WeisfeilerLeman", "n_iter": 5}`},
		{"WL", "NCI1", `{"name": "WeisfeilerLeman", "n_iter": 5}`},
		{"WL", "REDDIT-BINARY", `{"name": "WeisfeilerLeman", "n_iter": 5}`},
		{"Tanimoto", "NCI1", `{"name": "Tanimoto", "base": {"name": "WeisfeilerLeman", "n_iter": 5}}`},
		{"Sum", "NCI1", `{"name": "Sum", "kernels": [{"name": "WeisfeilerLeman", "n_iter": 1}, {"name": "WeisfeilerLeman"}, {"name": "WeisfeilerLeman", "n_iter": 5}]}`},
		{"2LWL", "NCI1", "HigherOrderWL"},
		{"2LWL", "PROTEINS", "HigherOrderWL"},
		{"3LWL", "MUTAG", `{"name": "HigherOrderWL", "k": 3}`},
		{"HGK-WL", "ENZYMES", "HashGraphKernel"},
		{"HGK-SP", "ENZYMES", `{"name": "HashGraphKernel", "base": {"name": "ShortestPath"}}`},
		{"Filtration", "NCI1", "FiltrationKernel"},
		{"NSPDK", "MUTAG", "NSPDK"},
		{"NSPDK", "NCI1", "NSPDK"},
		{"KDisc", "IMDB-BINARY", `{"name": "KDisc", "radius": 2}`},
		{"KDisc", "REDDIT-BINARY", `{"name": "KDisc", "radius": 2}`},
	} {
		b.Run("kernel="+c.name+"/data="+c.data, func(b *testing.B) {
			graphs := graphtest.TU(b, c.data).Graphs
			k, err := kernel.Parse(c.description)
			graphtest.Check(b, err)
			ctx, out := run.WithWorkers(b.Context(), 1), make([]float64, graphs.Len()*graphs.Len())
			f, err := k.Fit(ctx, graphs)
			graphtest.Check(b, err)
			b.ReportAllocs()
			for b.Loop() {
				graphtest.Check(b, f.MatrixInto(ctx, graphs, out))
			}
		})
	}
}
