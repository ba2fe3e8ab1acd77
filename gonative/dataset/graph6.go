package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// LoadGraph6 reads a file of graphs; see [ReadGraph6].
func LoadGraph6(ctx context.Context, path string) (*graph.Collection, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadGraph6(ctx, path, file)
}

// ReadGraph6 reads one graph per line in nauty's graph6, sparse6 or digraph6 format,
// with or without the header, plain or gzipped. Errors call the input name.
func ReadGraph6(ctx context.Context, name string, r io.Reader) (*graph.Collection, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", name, err)
		}
	}
	c := &graph.Collection{NodeStart: []int64{0}, EdgeStart: []int64{0}}
	add := func(u, v int) error {
		if err := errors.Join(grow(ctx, &c.From), grow(ctx, &c.To)); err != nil {
			return err
		}
		c.From, c.To = append(c.From, int32(u)), append(c.To, int32(v))
		return nil
	}
	err := eachLine(ctx, name, r, func(_ int, line []byte) error {
		for _, header := range []string{">>graph6<<", ">>sparse6<<", ">>digraph6<<"} {
			line = bytes.TrimPrefix(line, []byte(header))
		}
		if len(line) == 0 {
			return nil
		}
		c.Directed = append(c.Directed, line[0] == '&')
		n, err := decodeGraph(line, add)
		if err == nil {
			err = grow(ctx, &c.NodeStart)
		}
		c.NodeStart, c.EdgeStart = append(c.NodeStart, c.NodeStart[c.Len()]+int64(n)), append(c.EdgeStart, int64(len(c.From)))
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, c.Validate()
}

// sixBits reads the bits of characters that hold six each, highest first.
type sixBits struct {
	text []byte
	at   int
}

func (b *sixBits) left() int { return 6*len(b.text) - b.at }

func (b *sixBits) read(n int) (x int) {
	for range n {
		x = x<<1 | int(b.text[b.at/6]-63)>>(5-b.at%6)&1
		b.at++
	}
	return x
}

// decodeGraph returns the number of vertices.
func decodeGraph(line []byte, add func(u, v int) error) (int, error) {
	sparse, directed := line[0] == ':', line[0] == '&'
	if sparse || directed {
		line = line[1:]
	}
	if i := bytes.IndexFunc(line, func(r rune) bool { return r < 63 || r > 126 }); i >= 0 {
		return 0, fmt.Errorf("%q cannot occur in graph6, sparse6 or digraph6", line[i:i+1])
	}
	b, width := sixBits{text: line}, 6
	if bytes.HasPrefix(line, []byte("~~")) {
		b.at, width = 12, 36
	} else if bytes.HasPrefix(line, []byte("~")) {
		b.at, width = 6, 18
	}
	if b.left() < width {
		return 0, errors.New("it ends within the number of vertices")
	}
	n := b.read(width)
	if n > graph.MaxSize {
		return 0, fmt.Errorf("%w: it has %d vertices, and the limit is %d", run.ErrTooLarge, n, graph.MaxSize)
	}
	if sparse {
		return n, decodeSparse(&b, n, add)
	}
	// digraph6 has the whole matrix by rows, and graph6 its upper triangle by columns.
	entries := n * (n - 1) / 2
	if directed {
		entries = n * n
	}
	if want := (entries + 5) / 6; b.left() != 6*want {
		return 0, fmt.Errorf("a graph of %d vertices takes %d characters after that number, not %d", n, want, b.left()/6)
	}
	if directed {
		return n, decodeDirected(&b, n, add)
	}
	for v := range n {
		for u := range v {
			if b.read(1) == 0 {
				continue
			}
			if err := add(u, v); err != nil {
				return 0, err
			}
		}
	}
	return n, nil
}

func decodeDirected(b *sixBits, n int, add func(u, v int) error) error {
	for entry := range n * n {
		if b.read(1) == 0 {
			continue
		}
		if err := add(entry/n, entry%n); err != nil {
			return err
		}
	}
	return nil
}

// decodeSparse reads pairs of a bit, which advances the current vertex, and a
// vertex, which is either its neighbour or, if higher, the next current one.
func decodeSparse(b *sixBits, n int, add func(u, v int) error) error {
	k := bits.Len(uint(max(n, 1) - 1))
	for v := 0; b.left() > k; {
		v += b.read(1)
		switch u := b.read(k); {
		case u >= n || v >= n:
			if b.left() >= 6 {
				return fmt.Errorf("it goes on beyond its %d vertices", n)
			}
			return nil // the padding
		case u > v:
			v = u
		default:
			if err := add(u, v); err != nil {
				return err
			}
		}
	}
	return nil
}
