// Preloaded, this adds 20 ms to each disk sync, as a slow flash card would.
// It appends a byte to $SLOWSYNC_TALLY for each, to show that it is in effect.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void delay(void) {
	int tally = open(getenv("SLOWSYNC_TALLY"), O_WRONLY | O_APPEND | O_CREAT, 0600);
	if (write(tally, ".", 1) != 1)
		abort();
	close(tally);
	struct timespec left = {0, 20 * 1000 * 1000};
	while (nanosleep(&left, &left) != 0) {
	}
}

int fsync(int fd) {
	delay();
	return syscall(SYS_fsync, fd);
}

int fdatasync(int fd) {
	delay();
	return syscall(SYS_fdatasync, fd);
}
