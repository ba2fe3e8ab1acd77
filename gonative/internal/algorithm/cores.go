package algorithm

import "lemango/gonative/graph"

// CoreNumbers writes each vertex's core number to core. It peels off
// vertices of least degree (Batagelj and Zaveršnik, 2003).
func CoreNumbers(g *graph.Graph, core []float64) {
	degree, byDegree := make([]int, g.N), make([][]int32, g.N)
	for v := range degree {
		degree[v] = g.Degree(v)
		byDegree[degree[v]] = append(byDegree[degree[v]], int32(v))
	}
	for k := range byDegree {
		for i := 0; i < len(byDegree[k]); i++ {
			v := byDegree[k][i]
			if degree[v] != k { // it has moved to a lower list
				continue
			}
			core[v] = float64(k)
			for _, w := range g.Neighbors(int(v)) {
				if degree[w] > k {
					degree[w]--
					byDegree[degree[w]] = append(byDegree[degree[w]], w)
				}
			}
		}
	}
}
