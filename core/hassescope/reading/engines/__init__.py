"""Tables where they live: folders, databases and Spark. An engine scans them, in SQL."""
