package run

import (
	"context"
	"sync/atomic"
)

// Progress follows a computation through its stages. It may be read from any goroutine.
type Progress struct{ stage atomic.Pointer[Stage] }

// WithProgress makes the work under ctx report to p. A nil p silences it.
func WithProgress(ctx context.Context, p *Progress) context.Context {
	return context.WithValue(ctx, progressKey, p)
}

// Read returns the name of the current stage and the fraction of it that is done.
func (p *Progress) Read() (stage string, done float64) {
	s := p.stage.Load()
	if s == nil {
		return "", 0
	}
	return s.name, min(1, float64(s.done.Load())/stageSteps)
}

// Stage is one part of a computation, with a known amount of work.
type Stage struct {
	name string
	unit float64
	done atomic.Int64
}

const stageSteps = 1 << 50

// Begin starts a stage of total units of work.
func Begin(ctx context.Context, name string, total float64) *Stage {
	s := &Stage{name: name, unit: stageSteps / max(total, 1)}
	if p, _ := ctx.Value(progressKey).(*Progress); p != nil {
		p.stage.Store(s)
	}
	return s
}

// Add records finished work. It may be called from any goroutine.
func (s *Stage) Add(work float64) { s.done.Add(int64(work * s.unit)) }
