package yamlfile

import (
	"io"
	"os"
)

// ReadFile reads a file that may be no larger than the limit.
func ReadFile(path string, size Limit) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, size)
}

// Read reads a stream, and gives up as soon as it is larger than the limit.
func Read(name string, r io.Reader, size Limit) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(size.Max)+1))
	if err != nil {
		return nil, err
	}
	return data, Limits{FileBytes: size}.CheckSize(name, len(data))
}
