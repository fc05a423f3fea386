// For a page that shows work in progress. The server leaves this script out once the work is done.

setTimeout(() => location.reload(), 2000);
