package store

import (
	"bufio"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mattn/go-sqlite3"
)

// The layout of SQLite's log: a header, then frames that are each a header and a page.
const (
	logHeaderSize   = 32
	frameHeaderSize = 24
	frameCountAt    = 4 // the pages in the database, in a frame that ends a commit. Its own number comes first
)

// image is where the pages of one commit lie, in the database and its log.
type image struct {
	file, log       *os.File
	pages, pageSize int64
	inLog           map[int64]int64 // offsets, by page number
}

// sendImage copies the files' own pages, since SQLite copies a database only to a disk or into memory.
// While a read lasts, SQLite overwrites no frame that it has yet to fold in, and folds in none that is
// newer than the read. So the file under those frames is one commit, whatever is written meanwhile.
func (c *connections) sendImage(to func(size int64) io.Writer) error {
	return viewing(c.reader, func(db querier) error {
		i := image{file: c.file, inLog: map[int64]int64{}}
		if err := db.QueryRow("SELECT page_count, page_size FROM pragma_page_count, pragma_page_size").Scan(&i.pages, &i.pageSize); err != nil {
			return err
		}
		log, err := c.logExtent()
		if err != nil {
			return err
		}
		if i.log, err = os.Open(c.file.Name() + logSuffix); err != nil {
			return err
		}
		defer i.log.Close()
		if err := i.addFrames(log.folded, log.frames); err != nil {
			return err
		}
		return i.send(to(i.pages * i.pageSize))
	})
}

// extent counts the log's frames, and those of them that are folded into the database.
type extent struct{ frames, folded int64 }

// logExtent asks until two answers agree, since the log may start afresh between the two figures of one.
// SQLite answers busy, and does not wait, while a commit has half written the log's index.
func (c *connections) logExtent() (now extent, err error) {
	giveUp := time.Now().Add(busyWait)
	for last := (extent{-1, -1}); ; last = now {
		var busy bool
		if err := c.reader.QueryRow("PRAGMA wal_checkpoint(NOOP)").Scan(&busy, &now.frames, &now.folded); err != nil {
			return now, err
		}
		busy = busy || now.folded < 0
		switch {
		case busy && time.Now().After(giveUp):
			return now, sqlite3.Error{Code: sqlite3.ErrBusy}
		case busy:
			now = extent{-1, -1}
			time.Sleep(time.Millisecond)
		case now == last:
			return now, nil
		}
	}
}

func (i *image) addFrames(first, end int64) error {
	var header [frameHeaderSize]byte
	for frame := first; frame < end; frame++ {
		at := logHeaderSize + frame*(frameHeaderSize+i.pageSize)
		if _, err := i.log.ReadAt(header[:], at); err != nil {
			return err
		}
		i.inLog[int64(binary.BigEndian.Uint32(header[:]))] = at + frameHeaderSize
		i.pages = int64(binary.BigEndian.Uint32(header[frameCountAt:]))
	}
	return nil
}

func (i *image) send(to io.Writer) error {
	out, page := bufio.NewWriterSize(to, 64<<10), make([]byte, i.pageSize)
	for number := int64(1); number <= i.pages; number++ {
		from, at := i.file, (number-1)*i.pageSize
		if offset, newer := i.inLog[number]; newer {
			from, at = i.log, offset
		}
		n, err := from.ReadAt(page, at)
		if err != nil && !errors.Is(err, io.EOF) { // a free page may never have been written
			return err
		}
		clear(page[n:])
		if number == 1 {
			copy(page[headerJournalAt:], journalNone.mark())
		}
		if _, err := out.Write(page); err != nil {
			return err
		}
	}
	return out.Flush()
}

// sendCopyInMemory is sendImage for a stand-in.
func sendCopyInMemory(db *sql.DB, to func(size int64) io.Writer) error {
	var content []byte
	err := withDriver(db, func(conn *sqlite3.SQLiteConn) (err error) {
		content, err = conn.Serialize("main")
		return err
	})
	if err != nil {
		return err
	}
	copy(content[headerJournalAt:], journalNone.mark())
	_, err = to(int64(len(content))).Write(content)
	return err
}

// copyToFile fills an empty file with a database that stands alone.
func copyToFile(source *sql.DB, file *os.File) error {
	err := inUnfinished(file, func(db *sql.DB) error {
		return withDriver(db, func(to *sqlite3.SQLiteConn) error { return copyPages(to, source) })
	})
	if err != nil {
		return err
	}
	return journalNone.markOn(file)
}

// inUnfinished opens a file that nobody else knows, and that a failure discards. So it needs no lock, journal or sync.
func inUnfinished(file *os.File, work func(*sql.DB) error) error {
	path, err := filepath.Abs(file.Name())
	if err != nil {
		return err
	}
	db, err := openFile(path, "mode=rw&vfs=unix-none&_journal_mode=OFF&_synchronous=OFF&"+smallCache)
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}

func copyPages(to *sqlite3.SQLiteConn, source *sql.DB) error {
	return withDriver(source, func(from *sqlite3.SQLiteConn) error {
		copying, err := to.Backup("main", from, "main")
		if err != nil {
			return err
		}
		done, err := copying.Step(-1)
		if err == nil && !done {
			err = sqlite3.Error{Code: sqlite3.ErrBusy}
		}
		return errors.Join(err, copying.Finish())
	})
}
