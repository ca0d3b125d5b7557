-- Record the object store of a Redis that has just started. A snapshot may have restored `backup`.
redis.call('SET', build_key('store_url'), args.url)
redis.call('UNLINK', build_key('backup'))
