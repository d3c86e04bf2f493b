package yamlfile

import (
	"io"
	"os"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// ReadFile reads a file that may be no larger than the limit.
func ReadFile(path string, size settings.Limit) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, size)
}

// Read reads a stream, and gives up as soon as it is larger than the limit.
func Read(name string, r io.Reader, size settings.Limit) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, size.Max+1))
	if err != nil {
		return nil, err
	}
	if err := size.Check(int64(len(data))); err != nil {
		return data, &Error{File: name, Err: err}
	}
	return data, nil
}
