package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A singleValue is a flag that notes a second value. Left alone, pflag would drop the first in silence.
type singleValue struct {
	pflag.Value
	last     *string
	repeated bool
}

func (v *singleValue) Set(text string) error {
	v.repeated = v.repeated || v.last != nil && *v.last != text
	v.last = &text
	return v.Value.Set(text)
}

// watchRepeats makes each flag that takes one value a singleValue.
func watchRepeats(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, isList := flag.Value.(pflag.SliceValue); !isList && flag.NoOptDefVal == "" {
			flag.Value = &singleValue{Value: flag.Value}
		}
	})
}

// checkRepeats quotes no value, since one may be a token.
func checkRepeats(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if value, ok := flag.Value.(*singleValue); ok && value.repeated && err == nil {
			err = fmt.Errorf("--%s is given more than once, but takes one value; run the command once for each", flag.Name)
		}
	})
	return err
}
