package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// tuFiles holds the parsed files of one TU dataset. Optional ones may be nil.
type tuFiles struct {
	edges, indicator, nodeLabels, edgeLabels *table[int64]

	nodeAttributes, edgeAttributes, weights, graphLabels, graphAttributes *table[float64]

	// extras is NAME_extras.json, which holds what the format has no place for.
	extras struct {
		Graphs     int           `json:"graphs"`
		NodeLabels []graph.Label `json:"node_labels"` // the values that the label files number
		EdgeLabels []graph.Label `json:"edge_labels"`
		Directed   bool          `json:"directed"`
		Undirected []int         `json:"undirected"` // the exceptions to Directed, from 1
		// Unused lists the files, such as "graph_labels.txt", that do not hold the targets.
		Unused []string `json:"unused"`
	}
}

const temporal = "this is a temporal dataset, whose graphs change and cannot be read; make a graph of each moment that matters"

var edgeFile = regexp.MustCompile(`(?i)_a(_sparse)?\.txt$`)

// findTU returns the files of the dataset nearest to the root, by their
// lower-case names after the dataset's own, such as "graph_indicator.txt".
func findTU(ctx context.Context, fsys fs.FS) (map[string]string, error) {
	for level := []string{"."}; len(level) > 0 && ctx.Err() == nil; {
		var names, found, deeper []string
		for _, dir := range level {
			entries, err := fs.ReadDir(fsys, dir)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				switch name := path.Join(dir, entry.Name()); {
				case strings.HasPrefix(entry.Name(), "._") || entry.Name() == "__MACOSX":
				case entry.IsDir():
					deeper = append(deeper, name)
				case edgeFile.MatchString(name):
					found = append(found, name)
					fallthrough
				default:
					names = append(names, name)
				}
			}
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("there are several datasets (%s); give the folder of one", strings.Join(found, ", "))
		}
		if level = deeper; len(found) == 0 {
			continue
		}
		dataset := edgeFile.ReplaceAllString(found[0], "")
		files, prefix := map[string]string{"a.txt": found[0]}, strings.ToLower(dataset)+"_"
		for _, name := range names {
			if part, ok := strings.CutPrefix(strings.ToLower(name), prefix); ok {
				files[part] = name
			}
		}
		if files["graph_indicator.txt"] == "" {
			return nil, fmt.Errorf("%s has no %s_graph_indicator.txt beside it", found[0], dataset)
		}
		return files, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("there is no file named NAME_A.txt, so this is no TU dataset")
}

func readTUFiles(ctx context.Context, fsys fs.FS) (*tuFiles, error) {
	files, err := findTU(ctx, fsys)
	if err != nil {
		return nil, err
	}
	f := &tuFiles{}
	type reader func(name string, r io.Reader, size float64) error
	whole := func(t **table[int64]) reader {
		return func(name string, r io.Reader, size float64) (err error) {
			*t, err = readTable(ctx, name, r, size, parseWhole)
			return err
		}
	}
	reals := func(t **table[float64]) reader {
		return func(name string, r io.Reader, size float64) (err error) {
			*t, err = readTable(ctx, name, r, size, parseReal)
			return err
		}
	}
	type part struct {
		suffix string
		read   reader
	}
	parts := slices.DeleteFunc([]part{
		{"a.txt", whole(&f.edges)},
		{"node_attributes.txt", reals(&f.nodeAttributes)},
		{"edge_attributes.txt", reals(&f.edgeAttributes)},
		{"edge_weights.txt", reals(&f.weights)},
		{"graph_indicator.txt", whole(&f.indicator)},
		{"node_labels.txt", func(name string, r io.Reader, size float64) error {
			err := whole(&f.nodeLabels)(name, r, size)
			if errors.Is(err, errRagged) {
				err = fmt.Errorf("%w; if these are pairs of a time and a label, %s", err, temporal)
			}
			return err
		}},
		{"edge_labels.txt", whole(&f.edgeLabels)},
		{"graph_labels.txt", reals(&f.graphLabels)},
		{"graph_attributes.txt", reals(&f.graphAttributes)},
		{"extras.json", func(name string, r io.Reader, _ float64) error {
			if err := json.NewDecoder(r).Decode(&f.extras); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		}},
	}, func(p part) bool { return files[p.suffix] == "" })

	var total float64
	sizes := make([]float64, len(parts))
	for i, p := range parts {
		info, err := fs.Stat(fsys, files[p.suffix])
		if err != nil {
			return nil, err
		}
		sizes[i] = float64(uint64(info.Size())) // a zip may claim more than an int64 holds
		total += sizes[i]
		if err := run.Reserve(ctx, 2*total, "reading "+files[p.suffix], "split the dataset"); err != nil {
			return nil, err
		}
	}
	stage := run.Begin(ctx, "reading", total)
	return f, run.For(ctx, len(parts), func(i int) error {
		file, err := fsys.Open(files[parts[i].suffix])
		if err != nil {
			return err
		}
		defer file.Close()
		defer stage.Add(sizes[i])
		return parts[i].read(files[parts[i].suffix], file, sizes[i])
	})
}
