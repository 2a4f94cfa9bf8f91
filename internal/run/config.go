package run

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl/pawl/internal/config"
)

// OperatorConfig reads the file given by --config. With none, it returns the defaults.
func (o Options) OperatorConfig() (config.Config, error) {
	if o.Config == "" {
		return config.Default(), nil
	}
	data, err := readConfig(o.Config)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return config.Config{}, Invalid("--config %s: there is no such file; give the path from the folder that you are in", o.Config)
	case err != nil:
		return config.Config{}, Invalid("reading the configuration: %w", err)
	}
	c, err := config.Parse(o.Config, data)
	if err != nil {
		return c, &InputError{err}
	}
	return c.AsOperator(), nil
}

// loadConfig returns the settings that apply to a repository, whose own file may be missing.
func (o Options) loadConfig(repository func() ([]byte, error)) (config.Config, error) {
	c, err := o.OperatorConfig()
	if err != nil || o.Config != "" && !o.Ceiling {
		return c, err
	}
	data, err := repository()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, Invalid("reading the configuration: %w", err)
	}
	if o.Ceiling {
		c, err = config.Under(c, config.Path, data)
	} else {
		c, err = config.Parse(config.Path, data)
	}
	if err != nil {
		return c, &InputError{err}
	}
	return c, nil
}

// LocalConfig returns the settings that apply to the working tree at top.
func (o Options) LocalConfig(top string) (config.Config, error) {
	return o.loadConfig(func() ([]byte, error) { return readConfig(filepath.Join(top, config.Path)) })
}

func readConfig(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, config.MaxBytes+1))
}
