-- Redis rejects a script that may write if it is a replica, or cannot persist its data.
return 1
