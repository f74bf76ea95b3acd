"""Has each article page extracted once, in a worker process."""
