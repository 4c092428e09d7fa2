package store

import (
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// SQLite checks a file's structure, but not its values. So each record of a vital
// table has a checksum, or a changed byte could move an hour or drop a lock.

// checksumFormat is the first that has them.
const checksumFormat = 5

// checkedTables have one. Without a vacated plug's record, switching goes on under an alert.
var checkedTables = append(slices.Clone(vitalTables), "vacated")

var errChecksum = errors.New("it is not as it was written")

func checksum(key any, record []byte) int64 {
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, key)
	_, _ = sum.Write(record) // a hash takes everything
	return int64(sum.Sum32())
}

// insertion gives the statement that writes a record to a table, and the maker of its values.
func insertion(table string) (query string, values func(key any, record []byte) []any) {
	query = "INSERT OR REPLACE INTO " + table + " VALUES "
	if slices.Contains(checkedTables, table) {
		return query + "(?, ?, ?)", func(key any, record []byte) []any { return []any{key, string(record), checksum(key, record)} }
	}
	return query + "(?, ?)", func(key any, record []byte) []any { return []any{key, string(record)} }
}

// eachText reads a table of keys and records, in order of key. visit is told if
// a record does not match its checksum, and must not keep its text.
func eachText[K any](db querier, table string, visit func(key K, text []byte, damage error) error) error {
	var key K
	var text sql.RawBytes
	var sum int64
	var row []any
	return eachRow(db, "SELECT * FROM "+table+" ORDER BY 1", func(rows *sql.Rows) error {
		if row == nil {
			columns, _ := rows.Columns() // the rows are open
			row = []any{&key, &text, &sum}[:min(3, len(columns))]
		}
		if err := rows.Scan(row...); err != nil {
			return err
		}
		var damage error
		if len(row) == 3 && sum != checksum(key, text) {
			damage = errChecksum
		}
		if err := visit(key, text, damage); err != nil {
			return fmt.Errorf("%s %v: %w", table, key, err)
		}
		return nil
	})
}

// addChecksums takes the records of an older format as they are.
func (w *writer) addChecksums() error {
	for _, table := range checkedTables {
		insert, values := insertion(table)
		var rows [][]any
		err := eachText(w.tx, table, func(key any, text []byte, _ error) error {
			rows = append(rows, values(key, text))
			return nil
		})
		if err != nil {
			return err
		}
		execEach(w, insert, rows, func(_ int, row []any) []any { return row })
	}
	return nil
}
