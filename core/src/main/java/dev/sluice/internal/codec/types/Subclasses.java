package dev.sluice.internal.codec.types;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.type.classreading.CachingMetadataReaderFactory;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.filter.AssignableTypeFilter;
import org.springframework.util.ClassUtils;

/**
 * Finds the subclasses that the application has of a type that is not sealed. They are
 * looked for in the type's package and below, whatever name an entry brings. An instance
 * belongs to one thread.
 */
final class Subclasses {

	private static final Log logger = LogFactory.getLog(Subclasses.class);

	private static final int MAX_CACHED_CLASSES = 50_000;

	/** Each class file is read once, however many types are asked about. */
	private final Map<ClassLoader, CachingMetadataReaderFactory> readers = new HashMap<>();

	/** Returns the concrete ones, none of which is initialized by this. */
	List<Class<?>> of(Class<?> type) {
		try {
			return scan(type);
		}
		catch (IOException ex) {
			throw new UncheckedIOException("Cannot look for the subclasses of " + type.getName(), ex);
		}
	}

	private List<Class<?>> scan(Class<?> type) throws IOException {
		ClassLoader loader = type.getClassLoader();
		CachingMetadataReaderFactory classes = this.readers.computeIfAbsent(loader,
				(key) -> new CachingMetadataReaderFactory(key));
		classes.setCacheLimit(MAX_CACHED_CLASSES);
		AssignableTypeFilter subclass = new AssignableTypeFilter(type);
		String folder = type.getPackageName().isEmpty() ? "" : ClassUtils.classPackageAsResourcePath(type) + "/**/";
		List<Class<?>> found = new ArrayList<>();
		for (Resource file : new PathMatchingResourcePatternResolver(loader)
			.getResources("classpath*:" + folder + "*.class")) {
			try {
				MetadataReader candidate = classes.getMetadataReader(file);
				if (candidate.getClassMetadata().isConcrete() && candidate.getClassMetadata().isIndependent()
						&& subclass.match(candidate, classes)) {
					found.add(ClassUtils.forName(candidate.getClassMetadata().getClassName(), loader));
				}
			}
			catch (IOException | ClassNotFoundException | LinkageError ex) {
				logger.debug("Passing over " + file + ", which cannot be loaded", ex);
			}
		}
		return List.copyOf(found);
	}

}
