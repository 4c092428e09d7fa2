package wheel

// taskKind tells a Scheduler what to do with a timer that comes due.
type taskKind uint8
