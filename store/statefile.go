package store

import (
	"errors"
	"io/fs"
	"os"
)

// WriteState is [WriteFile] for the state folder: the service can use the file even if root wrote it.
func WriteState(path string, content []byte, mode fs.FileMode) error {
	return writeWhole(path, content, private, func(file *os.File) error { return errors.Join(giveToFolderOwner(file), file.Chmod(mode)) })
}
