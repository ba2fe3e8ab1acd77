//go:build !(amd64 || arm64) || purego

package simd

func detect() Instructions { return Plain }

var (
	tile       = tilePlain
	shortTile  = shortTilePlain
	smoStep    = smoStepPlain
	smoPartner = smoPartnerPlain
	subScaled  = subScaledPlain
	addMinima  = addMinimaPlain
)

// These leave everything to the plain loops.

func mulAdd(_, _, _ Matrix) int                           { return 0 }
func move(bool, Matrix, Matrix, Lists, float32, bool) int { return 0 }
func elu([]float32) int                                   { return 0 }
func eluBack(_, _ []float32) int                          { return 0 }
func relu([]float32) int                                  { return 0 }
func reluBack(_, _ []float32) int                         { return 0 }
func tanh([]float32) int                                  { return 0 }
func tanhBack(_, _ []float32) int                         { return 0 }
func sigmoidBack(_, _ []float32) int                      { return 0 }
func addScaled(_, _ []float32, _ float32) int             { return 0 }
func addProduct(_, _, _ []float32) int                    { return 0 }
func drain(_, _ []float32) int                            { return 0 }
func adam(_ *Adam, _, _, _, _ []float32) int              { return 0 }
